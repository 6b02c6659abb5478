groups:
  Planning:
    definition: Deciding what to do next, which steps to take, or which route reaches a goal.
    aliases: [DecPlan]

capabilities:
  Task planning:
    group: Planning
    definition: Work out how to carry out a task, step by step, or what to do next.
    examples:
      - How do I <task>?
      - How do you <task>?
      - How to <task>?
      - How to <task> without making a mess
      - How can I <task> with what is in front of me?
      - How should I go about it if I want to <task>?
      - What is the best way to <task>?
      - What is the right method to <task> at home?
      - What steps are needed to <task>?
      - I want to <task>. What are the steps?
      - I am in the <room> and have to <task>. How do I do it?
      - I am holding a <thing> and plan to <task>. Tell me how to proceed.
      - Can you teach me to operate the <fixture>, step by step?
      - How do I use the <thing> that I am holding?
      - The goal is to <task>. What should be done next?
      - My aim is to <task>. Given the progress so far, what is my next step?
      - What should the robot do next to <task>?
      - Which action should the agent take now?
      - What is the next subtask?
      - What has to be done first in order to <task>?
      - Which step is still missing to <task>?
      - In what order should these steps be carried out?
      - Which plan reaches the goal in the fewest actions?
      - What must be moved before the <thing> can be taken out?
      - The last attempt failed. How should the robot recover?
      - What should the driver do in this situation?
      - Make a plan to <task>.
      - List the actions that the robot needs to <task>.
      - Give me instructions to <task>.
      - Put the <thing> <relation> the <fixture>.
      - Pick up the <thing> and bring it to the <room>.
      - Stack the <colour> block on the <colour> block.
      - To <task>,
      - <task>
      - Make a <thing> at home.
      - To <task>, first gather what you need.
  Navigation:
    group: Planning
    definition: Find the route that leads to a place.
    media: [image, video]
    examples:
      - How do I get to the <room> from here?
      - How can I reach the <fixture>?
      - How to get to the <fixture> from where I am?
      - How do I go out of the <room>?
      - How can I walk over to the <person>?
      - Which way should I go to find the <room>?
      - Which way leads to the exit?
      - I want to go to the <fixture>. How do I get there?
      - I am at the <fixture> and need the <thing>. Which route should I take?
      - Should I turn left or right to reach the <fixture>?
      - What is the shortest path from the <fixture> to the <fixture>?
      - Which path avoids the obstacles?
      - In which direction should the robot move to arrive at the <fixture>?
      - A robot starts at the <fixture> and must navigate to the <fixture>. Which turns does it take?
      - Which sequence of moves leads the player through the grid to the goal?
      - Which lane should the car take to reach the junction?
      - Give directions to the <room>.
      - Guide me to the <fixture>.
      - Plan a route from the entrance to the <room>.
      - Navigate to the <fixture> in the <room>.
      - Go past the <fixture>, turn left and stop at the <fixture>.
      - Find the way out of the maze.
