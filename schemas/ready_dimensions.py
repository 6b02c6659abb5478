"""Sets that `dimensions.given` can name."""

READY_DIMENSIONS = {
    # The names are those of A2Eval (arXiv 2602.01640). The definitions are model-written.
    "a2eval": {
        "PercepObj": "Perception and object grounding. What an object is, its colour, material "
        "or state, which of several it is, or pointing at it.",
        "SceneAct": "Scene and action understanding. What kind of place this is, and what "
        "activity a person or robot is carrying out.",
        "SpatGeo": "Spatial and geometric reasoning. Where things are relative to each other or "
        "to a viewer: left, right, above, behind, nearer, facing, and shape.",
        "QuantNum": "Quantity and number. How many there are, or a size, area or distance given "
        "as a number.",
        "AffdFunc": "Affordance and function. What something can be used for, which part to "
        "grasp, or where there is room to put something.",
        "PhysCaus": "Physical and causal reasoning. Why something happened, or what will happen "
        "as the result of an action or force.",
        "DecPlan": "Decision and task planning. What to do next, in which order to take steps, "
        "or which route reaches a goal.",
        "DynScene": "Dynamic scenes. How things move or change over time: direction, speed, "
        "trajectory and the order of events.",
    },
}
