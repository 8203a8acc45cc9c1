# UAR as the papers print it for the ComParE 2017 Snoring corpus. None of it was measured here.
published:
  baseline_svm: {dev: 40.6, test: 58.5}
  compare_svm: {dev: 41.4}
  segment_svm: {dev: 48.3}
  szeged: {dev: 49.3, test: 64.0}
  cos_mfcc: {dev: 46.9}
  cos_cqcc: {dev: 39.4}
  cos_rps: {dev: 30.5}
  cos_chroma: {dev: 35.9}
  cos_tonnetz: {dev: 38.0}
  cos_contrast: {dev: 47.2}
  early_mfcc+contrast: {dev: 47.5}
  early_mfcc+contrast+cqcc: {dev: 43.2}
  late_cos_mfcc+rps: {dev: 54.3}
  aholab: {dev: 54.3, test: 50.6}
