"""What the questions draw their pictures with. It computes no statistics."""
