"""BiGRU-attention networks over token ids: layers, architectures, training and inference."""
