# Fuse the SVMs that saw the classes as they are. For addressee and cold.
systems:
  szeged: {inputs: [compare_svm, thresh_svm]}
