groups:
  Physical and causal reasoning:
    definition: Explaining why something happened, or predicting what an action or a force will cause.
    aliases: [PhysCaus]

capabilities:
  Causal explanation:
    group: Physical and causal reasoning
    definition: Explain why something happened or why someone did something.
    media: [image, video]
    examples:
      - Why did the <person> <do>?
      - Why does the <person> <do> in the middle of the video?
      - Why did the <person> <do> after <doing>?
      - Why does the <person> <do> when the <person> comes near?
      - Why did the <person> <do> at the start?
      - Why is the <person> <doing>?
      - Why was the <person> holding the <thing>?
      - Why are the people <doing>?
      - Why is the <thing> <relation> the <fixture>?
      - Why is there a <thing> in the <room>?
      - Why did the <thing> fall over?
      - Why is the floor wet?
      - Why am I <doing>?
      - Why might the <person> be wearing gloves?
      - Why did the robot fail to lift the <thing>?
      - What caused the <thing> to move?
      - What made the <person> <do>?
      - What is the reason that the <person> <did>?
      - For what reason did the <person> <do>?
      - What led to the accident?
      - What was the cause of the mess in the <room>?
      - Which event is responsible for the collision of the <thing> and the <thing>?
      - How come the <fixture> is broken?
      - How did the <person> manage to <do>?
      - How does the <person> keep the <thing> from falling?
      - How did the <person> get the <animal> to move?
      - How does the <person> make the <thing> spin?
      - Which action made the <fixture> change?
      - What is the <person> trying to achieve by <doing>?
      - What is the motive behind this behavior?
      - What was the intention of the <person> in <doing>?
      - Explain why the <person> <did>.
      - Give the most likely cause of the damage.
      - The <person> <did> because of the noise.
      - The <thing> broke because it was dropped.
  Physical prediction:
    group: Physical and causal reasoning
    definition: Predict the result of an action or force, from weight, balance, friction and other physical properties.
    examples:
      - What will happen if I push the <thing>?
      - What would happen if the <person> let go of the <thing>?
      - What happens to the <thing> when it is heated?
      - What would have happened if the <person> had not <did>?
      - What if the <thing> were taken away?
      - If the <thing> is removed, which event will not occur?
      - Without the <thing>, would the <thing> still hit the <fixture>?
      - If the robot pulls the <thing>, what happens to the <thing>?
      - If this gear turns clockwise, which way does the last one turn?
      - What is the effect of turning the knob?
      - What is the likely result of dropping the <thing>?
      - What will be the consequence of <doing>?
      - The <person> <did>. What resulted from that?
      - Had the <person> not <did>, could they still <do>?
      - Will the stack of <things> topple?
      - Is the tower stable?
      - Will the <thing> float or sink?
      - Will the <thing> collide with the <fixture>?
      - Will the water overflow?
      - Where will the ball land once it is released?
      - Which way will the balance tip?
      - Which object is heavier, judging by the collision?
      - Which surface has more friction?
      - Which would break more easily, the <thing> or the <thing>?
      - Can the <fixture> bear the weight of the <thing>?
      - Is what the clip shows physically possible?
      - Predict the outcome of tilting the <thing>.
      - If the support is removed, the <thing> will fall.
      - Ice left in the sun will melt.
