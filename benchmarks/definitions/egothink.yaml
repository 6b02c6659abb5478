# Model-written definitions of EgoThink's twelve leaf categories, named after its folders.
Activity: What I am doing right now
Forecast: What I will do or what will happen next
location: Which place or kind of room I am in
spatial: Where something is relative to me, left, right or in front
affordance: What an object is used for or can do
attribute: The colour, material, shape or state of an object
existence: What object I am holding, or whether something is there
assistance: How to carry out a task, step by step
navigation: How to get to a place from here
comparing: Which of two things is closer, bigger or the same
counting: How many things there are
situated: What can be inferred about my situation from the scene
