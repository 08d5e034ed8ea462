"""The labelling loop: draw comments for the user to label, and take the labels back."""
