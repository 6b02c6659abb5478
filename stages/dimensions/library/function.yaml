groups:
  Affordance and function:
    definition: Knowing what something can be used for, which part to grasp, and where things can be put.
    aliases: [AffdFunc]

capabilities:
  Object function:
    group: Affordance and function
    definition: Say what an object is used for, or what can be used to achieve a goal.
    examples:
      - What is the <thing> used for?
      - What is this <fixture> for?
      - What is the function of the <thing> on the <fixture>?
      - What is the purpose of the object that I am holding?
      - What is the use of the thing in front of me?
      - What can I do with the <thing>?
      - What does this tool do?
      - What does the button on the <fixture> control?
      - What can I use to <need>?
      - What could be used to <need>?
      - What in the <room> would help me <need>?
      - Which object would let me <need>?
      - Which tool is best suited to <task>?
      - Which of these items do you need to <task>?
      - What should I use to <task>?
      - I want to <need>. What can I use?
      - I need to <need>. What should I get?
      - I would like to <need>. Is there something for that here?
      - I am thirsty. What here could help?
      - It is too hot in the <room>. What can I do about it?
      - It is getting dark. What could I switch on?
      - Is there anything here to <need> with?
      - Where can I <need> around here?
      - Where could I go to <need>?
      - Where should I keep the <thing>?
      - Where can I put away my <thing>?
      - Where could I hang up my coat?
      - How can I <need>?
      - How could I <need> in this <room>?
      - What was the <thing> there for?
      - Can I <need> in this room?
      - Can the <thing> be used to <need>?
      - Is the <thing> suitable for cutting?
      - Can this be eaten, worn or sat on?
      - Which of these can be filled with liquid?
      - Which object could the <person> sit on?
      - What is the <person> able to use the <thing> for?
      - What function does the object shown have?
      - Can I lie down on the thing <relation> me?
      - Which things here can be picked up or opened?
      - What could replace a <thing> if I have none?
      - Find something to <need> with.
      - Choose the tools that are needed to <task>.
      - A <thing> can be used to <need>.
      - a <thing> is useful for
      - To <need>, you can use a <thing>.
  Grasping and placement:
    group: Affordance and function
    definition: Find the part to grasp, press or pull, or a free spot to put something down.
    answers: [points]
    media: [image, video]
    examples:
      - Where should the robot grasp the <thing>?
      - Which part of the <thing> do you hold to lift it?
      - Which part of the <fixture> has to be pulled to open it?
      - Where do I press to turn the <fixture> on?
      - Which grip is the safest for the <thing>?
      - Which marked point is the best place to pick up the <thing>?
      - Can the gripper reach the <thing>?
      - Is the <thing> graspable with one hand?
      - Is it possible for the robot to pick up the <thing> now?
      - Point to the handle by which to carry the <thing>.
      - Show where to push to close the <fixture>.
      - Point to a free spot <relation> the <thing>.
      - Find some vacant space on the <fixture>.
      - Identify a few free locations <relation> the <thing>.
      - Is it feasible to pull the <fixture> open from here?
      - Mark a few points in the empty area between the <thing> and the <thing>.
      - Locate an unoccupied place where the <thing> could go.
      - Where can the <thing> be put down safely?
      - Where is there a clear surface to place the <thing>?
      - Can the <thing> be placed <relation> the <fixture>?
      - The <thing> should be held by its handle.
