"""Learning algorithms on arrays, shared by the trainable nodes."""
