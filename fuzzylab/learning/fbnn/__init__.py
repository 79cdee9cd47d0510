"""Feed-forward networks trained by backpropagation."""
