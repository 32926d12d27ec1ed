"""Running a class: opening, refreshing, handing out and marking notebooks."""
