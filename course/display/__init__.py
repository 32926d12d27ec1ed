"""How to see an answer: plots, explorers and the style that they share."""
