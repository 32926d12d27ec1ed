"""What every layer needs: checks on input, rounded text, and a line of progress."""
