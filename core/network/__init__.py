"""Real networks: data, preprocessing, layers, losses, training and search."""
