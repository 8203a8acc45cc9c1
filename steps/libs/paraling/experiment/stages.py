"""The steps of a recipe, in order, and the stage to which each belongs."""

STAGE_OF = {
    "extract_features": 1,
    "extract_embeddings": 1,
    "train_frame_dnn": 2,
    "compute_statistics": 3,
    "train_gmms": 4,
    "train_ubm": 4,
    "extract_ivectors": 5,
    "train_classifiers": 6,
    "train_networks": 6,
    "fuse_scores": 7,
    "score": 8,
}
POSITION = {step: position for position, step in enumerate(STAGE_OF)}
