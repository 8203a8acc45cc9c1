# The Szeged systems for speech: Tables 1 to 3 of that paper.
include: [compare.yaml, ../feats/mfcc39.yaml]

nodes:
  frame_dnn: {kind: frame_dnn, inputs: [mfcc39]}
  thresh: {kind: thresholded, inputs: [frame_dnn]}
  crossfit_dnn: {kind: frame_dnn, inputs: [mfcc39], folds: 3}
  crossfit_thresh: {kind: thresholded, inputs: [crossfit_dnn]}

systems:
  compare_svm: {kind: svm, inputs: [compare], balance: none}
  thresh_svm: {kind: svm, inputs: [thresh], balance: none}
  dnn_mean: {kind: frame_combination, inputs: [frame_dnn], rule: mean}
  dnn_product: {kind: frame_combination, inputs: [frame_dnn], rule: product}
  dnn_majority: {kind: frame_combination, inputs: [frame_dnn], rule: majority}
  compare_svm_down: {kind: svm, inputs: [compare], balance: downsample}
  thresh_svm_down: {kind: svm, inputs: [thresh], balance: downsample}
  compare_dnn: {kind: dnn_ensemble, inputs: [compare]}
  szeged: {kind: weighted_mean, inputs: [compare_svm_down, thresh_svm_down]}

  # Beyond the paper: direct combinations corrected for class priors, and a cross-fitted DNN.
  dnn_mean_prior: {kind: frame_combination, inputs: [frame_dnn], rule: mean, correct_priors: true}
  dnn_product_prior:
    {kind: frame_combination, inputs: [frame_dnn], rule: product, correct_priors: true}
  dnn_majority_prior:
    {kind: frame_combination, inputs: [frame_dnn], rule: majority, correct_priors: true}
  crossfit_mean_prior:
    {kind: frame_combination, inputs: [crossfit_dnn], rule: mean, correct_priors: true}
  crossfit_svm_down: {kind: svm, inputs: [crossfit_thresh], balance: downsample}
  szeged_crossfit: {kind: weighted_mean, inputs: [compare_svm_down, crossfit_svm_down]}
