"""What an answer is: distributions, and the questions that all of them answer."""
