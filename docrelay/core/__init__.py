"""What every layer needs: files, fences, errors, limits and safe writes."""
