"""Running a student's code, shut in, and marking what it gives."""
