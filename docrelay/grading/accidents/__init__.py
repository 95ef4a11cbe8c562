"""What nobody asks for in a one-way edit, found with no model, and put back where that is safe."""
