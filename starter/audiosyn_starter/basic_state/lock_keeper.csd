<CsoundSynthesizer>
<CsOptions>
-o lock_keeper.wav -W -3 -m0
</CsOptions>
<CsInstruments>
; The Lock-Keeper's Night, cue 4 for the Marlbeck Canal Museum installation
; Odile Ferrant, second mix. Plays over two speakers inside the lock chamber.
sr = 48000
ksmps = 32
nchnls = 2
0dbfs = 1

gaSendL init 0
gaSendR init 0
giBrick = 0.87 ; feedback matched to a clap recorded in the empty chamber

opcode Place, 0, aii
  aIn, iPan, iSend xin
  aL, aR pan2 aIn, iPan
  outs aL, aR
  gaSendL += aL * iSend
  gaSendR += aR * iSend
endop

instr 1 ; water behind the gates
  iAmp = ampdbfs(p4)
  kSwell linseg 0, p3 * 0.4, 1, p3 * 0.35, 0.8, p3 * 0.25, 0
  kDrift randi 0.006, 0.3
  aLow oscili 0.6, cpspch(p5) * (1 + kDrift), 2
  aFifth oscili 0.25, cpspch(p5) * 1.498, 1
  aWash pinker
  aWash butterbp aWash, cpspch(p5) * 6, 140
  Place (aLow + aFifth + aWash) * kSwell * iAmp, p6, 0.2
endin

instr 2 ; the pawl on the paddle gear
  iAmp = ampdbfs(p4)
  aEnv expon 1, p3, 0.0005
  aTick mpulse 1, 0
  aIron mode aTick, cpspch(p5), 220
  aRing mode aTick, cpspch(p5) * 2.76, 410
  Place (aIron + aRing * 0.4) * aEnv * iAmp, p6, 0.45
endin

instr 3 ; cottage bell
  iAmp = ampdbfs(p4)
  kIndex expseg 5.5, p3 * 0.2, 1.2, p3 * 0.8, 0.05
  aEnv transeg 0, 0.004, 0, 1, p3 - 0.004, -6, 0
  aBell foscili iAmp, cpspch(p5), 1, 1.41, kIndex, 1
  if cpspch(p5) > 700 then
    aBell tone aBell, 3200 ; the small speakers spit above this
  endif
  Place aBell * aEnv, p6, 0.6
endin

instr 4 ; someone whistling on the towpath
  iAmp = ampdbfs(p4)
  kEnv linen 1, 0.09, p3, 0.22
  kDepth line 0, p3, 0.011
  kVib oscili kDepth, 5.3, 1
  aTone oscili kEnv, cpspch(p5) * (1 + kVib), 3
  aBreath noise 0.04 * kEnv, 0.6
  Place (aTone + aBreath) * iAmp, p6, 0.35
endin

instr 99 ; the chamber
  aL, aR reverbsc gaSendL, gaSendR, giBrick, 6400
  outs aL * 0.7, aR * 0.7
  clear gaSendL, gaSendR
endin
</CsInstruments>
<CsScore>
f1 0 16384 10 1
f2 0 8192 10 1 0.42 0.2 0 0.08 0 0.03 ; hollow, few even partials
f3 0 4096 10 1 0.06 0.015
t 0 66 40 66 56 48
; p4 is level in dBFS, p5 is pitch, p6 is position from left to right
i1 0 22 -19 6.02 0.4
i99 0 64
i2 3 0.6 -14 9.09 0.15
i2 3.75 0.6 -16 9.09 0.15
i2 4.25 0.6 -15 9.10 0.17
i2 4.625 0.5 -18 9.09 0.15
i2 5.5 1.8 -11 8.04 0.2 ; the pawl drops home
i3 8 7 -17 9.02 0.8
i1 10 18 -24 6.09 0.65
i3 11.5 6 -21 8.09 0.8
i4 16 1.5 -23 9.09 0.95 ; far off, walking towards us
i4 17.5 0.5 -24 9.07 0.92
i4 18 1 -22 9.05 0.9
i4 19 2.5 -21 9.02 0.86
i1 20 20 -18 5.10 0.35
i4 22.5 0.75 -20 9.05 0.78
i4 23.25 0.75 -20 9.07 0.74
i4 24 1.5 -18 9.09 0.7
i4 25.5 0.5 -19 10.00 0.64
i4 26 3 -17 9.09 0.58
i2 29 0.6 -13 9.04 0.85 ; lower gates
i2 29.5 0.6 -15 9.04 0.85
i2 29.875 0.6 -14 9.05 0.83
i2 30.25 0.4 -17 9.04 0.85
i2 31 2.2 -9 7.11 0.8
i1 32 16 -14 6.00 0.5 ; the lock empties, loudest point of the cue
i1 33.5 13 -20 6.07 0.7
i3 36 5 -19 9.07 0.8
i3 37 5 -22 10.00 0.78
i4 40 1.5 -19 10.02 0.42
i4 41.5 0.5 -21 10.00 0.37
i4 42 1 -22 9.09 0.31
i4 43 1 -23 9.07 0.24
i1 44 17 -22 6.02 0.45
i4 44 4 -26 9.04 0.15 ; the tune is left unfinished
i2 50.5 1.2 -24 9.09 0.15
i3 53 9 -20 8.02 0.8
i3 56 6.5 -29 9.09 0.75
e
</CsScore>
</CsoundSynthesizer>
