"""The commands that make runs: replay, grading, reruns and transcripts."""
