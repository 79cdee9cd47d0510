"""What a training or a comparison found."""
