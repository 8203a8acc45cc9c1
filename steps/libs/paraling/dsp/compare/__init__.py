"""The ComParE 2016 feature set, with the order, scales and conventions of openSMILE's outputs.

The set is defined in Weninger et al., "On the acoustics of emotion in audio" (2013), and in
Eyben, "Real-time Speech and Music Classification by Large Audio Feature Space Extraction" (2016).
Users compare their figures with openSMILE's, so where its output departs from the plain
definition, the output is followed, and a comment says so.

``spectral``, ``subharmonics``, ``viterbi`` and ``periods`` measure each frame. ``descriptors``
smooths these into 130 contours, and ``functionals`` sums those up in 6373 values, with the help of
``statistics``, ``segments`` and ``peaks``. ``names`` has the order.
"""
