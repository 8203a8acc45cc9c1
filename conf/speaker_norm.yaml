# Subtract each speaker's own mean from the vectors of every classifier. Lay it over any conf:
#   egs/addressee/run.sh --config conf/speaker_norm.yaml --systems best
# It suits labels that vary within a speaker, such as emotion. It reads the unlabelled clips of the
# test speakers, so its figures do not compare with others, and its model needs several clips of
# each new speaker. docs/accuracy.md has the gains, and the loss where a speaker keeps to one class.
speaker_norm: true
