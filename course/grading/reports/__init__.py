"""What marking writes for instructors and students."""
