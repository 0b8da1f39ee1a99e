"""Sample inputs, and the code that makes them."""
