"""Features and systems behind the interface of scikit-learn. They run the nodes in memory."""
