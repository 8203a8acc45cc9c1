# UAR as the papers print it for the ComParE 2017 Addressee corpus. None of it was measured here.
published:
  baseline_svm: {dev: 61.8, test: 67.6}
  baseline: {dev: 66.4, test: 70.2}
  compare_svm: {dev: 59.1}
  thresh_svm: {dev: 56.0}
  dnn_mean: {dev: 53.8}
  dnn_product: {dev: 53.8}
  dnn_majority: {dev: 53.2}
  compare_svm_down: {dev: 61.7}
  thresh_svm_down: {dev: 58.8}
  compare_dnn: {dev: 61.3, test: 68.1}
  szeged: {dev: 62.0, test: 67.7}
  gmm_mfcc: {dev: 63.0}
  gmm_cqcc: {dev: 59.0}
  gmm_rps: {dev: 59.9}
  gmm_chroma: {dev: 60.6}  # Probably a misprint: the row repeats Table 1.
  gmm_tonnetz: {dev: 59.7}
  gmm_contrast: {dev: 59.0}
  cos_mfcc: {dev: 60.1}
  cos_cqcc: {dev: 57.8}
  cos_rps: {dev: 58.2}
  cos_llfpc: {dev: 57.6}
  cos_lvq: {dev: 57.2}
  cos_lpros: {dev: 60.2}
  cos_tonnetz: {dev: 55.8}
  cos_contrast: {dev: 58.8}
  early_rps+lpros: {dev: 60.6}
  early_mfcc+lpros: {dev: 61.1}
  early_contrast+lpros: {dev: 60.3}
  late_cos_mfcc+rps: {dev: 61.1}
  late_cos_mfcc+rps+tonnetz: {dev: 61.9}
  late_cos_mfcc+cqcc+rps+tonnetz+lpros: {dev: 63.7}
  late_gmm_mfcc+cqcc: {dev: 63.2}
  late_gmm_mfcc+cqcc+rps: {dev: 64.0}
  late_gmm_mfcc+cqcc+rps+tonnetz: {dev: 64.4}
  late_gmm_mfcc+cqcc+rps+tonnetz+contrast: {dev: 64.6}
  late_gmm_mfcc+cqcc+rps+tonnetz+contrast+chroma: {dev: 65.0}
  late_cos_mfcc_gmm_mfcc+cqcc+rps+tonnetz+contrast+chroma: {dev: 65.2}
  late_cos_mfcc+lpros_gmm_mfcc+cqcc+rps+tonnetz+contrast+chroma: {dev: 66.0}
  aholab: {dev: 66.0, test: 65.5}
