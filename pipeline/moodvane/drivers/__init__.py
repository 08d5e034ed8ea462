"""What people were saying: the terms and comments behind each day, topic and sentiment."""
