"""Named distributions, in the parametrisations of the lectures."""
