"""`flyproof doctor --agent`: short flights that show whether a policy is wired as its card or file says."""
