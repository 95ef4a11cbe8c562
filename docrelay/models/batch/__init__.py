"""Calls at half the price: collected into batches, wave by wave, and answered within a day."""
