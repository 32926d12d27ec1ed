"""`course site`: the website, and the live course that runs in a browser."""
