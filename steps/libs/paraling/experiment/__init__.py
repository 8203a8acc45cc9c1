"""From a conf and a corpus to fingerprinted tasks, and from tasks to stored outputs."""
