# UAR as the papers print it for the ComParE 2017 Cold corpus. None of it was measured here.
published:
  baseline_svm: {dev: 64.0, test: 70.2}
  baseline: {dev: 65.2, test: 71.0}
  compare_svm: {dev: 58.3}
  thresh_svm: {dev: 61.1}
  dnn_mean: {dev: 52.9}
  dnn_product: {dev: 52.6}
  dnn_majority: {dev: 53.1}
  compare_svm_down: {dev: 64.0}
  thresh_svm_down: {dev: 65.0}
  compare_dnn: {dev: 68.1, test: 64.3}
  szeged: {dev: 65.8, test: 72.0}
  gmm_mfcc: {dev: 64.7}
  gmm_cqcc: {dev: 65.7}
  gmm_rps: {dev: 54.4}
  gmm_chroma: {dev: 60.6}
  gmm_tonnetz: {dev: 61.0}
  gmm_contrast: {dev: 62.2}
  cos_mfcc: {dev: 63.4}
  cos_cqcc: {dev: 60.6}
  cos_rps: {dev: 60.5}
  cos_llfpc: {dev: 60.7}
  cos_lvq: {dev: 54.1}
  cos_lpros: {dev: 58.7}
  cos_tonnetz: {dev: 58.4}
  cos_contrast: {dev: 61.5}
  early_mfcc+cqcc: {dev: 64.1}
  early_mfcc+cqcc+rps: {dev: 64.8}
  early_mfcc+cqcc+tonnetz+contrast: {dev: 65.1}
  early_mfcc+cqcc+rps+tonnetz+contrast: {dev: 65.1}
  late_cos_mfcc+cqcc+rps: {dev: 64.1}
  late_cos_mfcc+cqcc+rps+tonnetz: {dev: 64.5}
  late_cos_mfcc+cqcc+rps+tonnetz+contrast: {dev: 64.7}
  late_gmm_mfcc+cqcc: {dev: 65.8}
  late_gmm_mfcc+cqcc+tonnetz: {dev: 66.9}
  late_gmm_mfcc+cqcc+tonnetz+chroma: {dev: 67.0}
  late_cos_mfcc+cqcc+rps+tonnetz+contrast_gmm_mfcc: {dev: 66.1}
  late_cos_mfcc+cqcc+rps+tonnetz+contrast_gmm_mfcc+cqcc: {dev: 66.7}
  late_cos_mfcc+cqcc+rps+tonnetz+contrast_gmm_mfcc+cqcc+tonnetz: {dev: 69.1}
  aholab: {dev: 69.1, test: 66.2}
