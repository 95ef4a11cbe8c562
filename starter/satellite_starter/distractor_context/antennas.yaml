dish_a:
  band: S
  diameter_m: 3.7
  horizon_mask_deg: 5
yagi:
  band: UHF
  horizon_mask_deg: 10
  note: azimuth rotator sticks near 270
