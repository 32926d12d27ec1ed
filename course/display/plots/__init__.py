"""The plots behind `course.plot`, by what they show."""
