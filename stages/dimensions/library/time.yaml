groups:
  Temporal reasoning:
    definition: Following the order of events, and how things move or change over time.
    aliases: [DynScene]

capabilities:
  Event order:
    group: Temporal reasoning
    definition: Tell what happened before or after something, or when it happened.
    media: [video]
    examples:
      - What did the <person> do after <doing>?
      - What does the <person> do after the <person> <did>?
      - What did the <person> do before <doing>?
      - What does the <person> do before they <do>?
      - What did the <person> do with the <thing> after <doing>?
      - What does the <person> do at the end of the video?
      - What did the <person> do at the beginning?
      - What did the <person> do when the <person> <did>?
      - What was the <person> doing while the <person> was <doing>?
      - How did the <person> react after the <person> <did>?
      - How does the <person> respond when the <thing> falls?
      - Where did the <person> go after <doing>?
      - After the <person> <did>, what came next?
      - What happened after the <person> <did>?
      - What happened just before the <person> <did>?
      - What happens to the <thing> afterwards?
      - Which happened first, <doing> or <doing>?
      - Which object did the <person> take last?
      - Did the <person> <do> before or after <doing>?
      - In what order do the <thing>, the <thing> and the <fixture> first appear?
      - What is the correct sequence of events in the clip?
      - Which order do the shots come in?
      - During which part of the video does the <thing> show up?
      - Which of the <things> is seen for the first time earliest?
      - What was the first thing that the <person> did?
      - When does the <person> <do>?
      - At what moment in the video is the <person> <doing>?
      - How long does the <person> keep <doing>?
      - Put the frames in chronological order.
      - Find the time span in which the <person> is <doing>.
      - The <person> <did> and then <did>.
      - The <person> <did> before <doing>.
  Forecasting:
    group: Temporal reasoning
    definition: Anticipate what someone will do, or what will happen next.
    aliases: [Forecast, Anticipation]
    media: [image, video]
    examples:
      - What will the <person> do next?
      - What is the <person> about to do?
      - What is the <person> going to do with the <thing>?
      - What am I about to do?
      - What will I most probably do in a moment?
      - What is going to happen next?
      - What is likely to follow after this clip ends?
      - Will I <do> next?
      - Will the <person> <do>?
      - Am I going to <task>?
      - Is the <person> about to <do>?
      - Which object will the <person> pick up next?
      - Where will the <person> go from here?
      - Predict the next action of the <person>.
      - Say how the scene will continue.
      - The <person> is going to <do>.
  Motion and change:
    group: Temporal reasoning
    definition: Tell the direction, speed or path of a movement, or how something changes over time.
    media: [video]
    examples:
      - In which direction is the <person> moving?
      - Which way does the <thing> roll?
      - Is the <animal> moving towards the camera or away from it?
      - Does the <thing> move from left to right?
      - Is the <thing> moving or standing still?
      - Which object is stationary when the video ends?
      - Which moves faster, the <thing> or the <thing>?
      - Is the <person> speeding up or slowing down?
      - How fast is the <fixture> travelling?
      - At what speed does the <animal> go?
      - Is the <person> walking quickly or slowly?
      - From which side does the <thing> come into view?
      - Are any <things> in motion at the start of the clip?
      - What becomes of the <thing> as time passes?
      - Is the clip played forwards, backwards or in slow motion?
      - What trajectory does the <thing> follow?
      - Is the <thing> rotating clockwise or anticlockwise?
      - How does the camera move during the shot?
      - Did the camera pan left or right between the two frames?
      - Is the camera zooming in or out?
      - How does the <thing> change over the course of the video?
      - What has changed between the first frame and the last?
      - Is the light getting brighter or dimmer?
      - How does the scene change over time?
      - Track the <thing>. Under which cup does it end up?
      - Describe the motion of the <thing>.
      - The <thing> is moving upwards.
      - The <person> is approaching the <fixture>.
