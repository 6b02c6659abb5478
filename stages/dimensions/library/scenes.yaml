groups:
  Scene and action understanding:
    definition: Understanding what kind of place or situation is shown, and what is being done there.
    aliases: [SceneAct]

capabilities:
  Scene recognition:
    group: Scene and action understanding
    definition: Tell which place, kind of room, occasion or weather a scene shows.
    media: [image, video]
    examples:
      - What kind of place is this?
      - What type of room is shown in the <view>?
      - Which room am I standing in?
      - Where am I at the moment?
      - Am I in a <room>?
      - Am I indoors or outside?
      - Is this scene indoors or outdoors?
      - Where was this <view> taken?
      - Where does the video take place?
      - Where is all this happening?
      - Where are these people?
      - Where are the people spending their time?
      - Is this a <room> or a <room>?
      - What is the setting of the <view>?
      - Which environment does the <view> depict?
      - What is the weather like?
      - Is it raining in the <view>?
      - What season is it?
      - Is it day or night?
      - What time of day does it seem to be?
      - What event is being celebrated?
      - What is the occasion?
      - Describe the scene in one sentence.
      - Write a caption for this <view>.
      - Which caption describes the <view> best?
      - This <view> was taken in a <room>.
      - The scene is a busy <room>.
  Action recognition:
    group: Scene and action understanding
    definition: Tell what activity a person, animal or robot is doing, and whether it was done.
    media: [image, video]
    examples:
      - What is the <person> doing?
      - What is the <person> doing in the <room>?
      - What is the <person> doing with the <thing>?
      - What are the people in the <view> doing?
      - What am I busy doing at the moment?
      - What am I doing with the <thing>?
      - What are my hands doing?
      - Am I <doing>?
      - Am I <doing> or <doing>?
      - Is the <person> <doing>?
      - Is the <person> <doing> or <doing>?
      - Are they <doing>?
      - Is the <person> cycling?
      - Are the people holding a party?
      - What does the <person> do with the <thing> in this clip?
      - What does the <person> do repeatedly?
      - What is the main aim of the work shown in the video?
      - What kind of chore is being done?
      - Which activity is shown in the <view>?
      - What action is being performed?
      - Which action does the <person> carry out?
      - What sport are they playing?
      - Which game is being played?
      - What gesture is the <person> making?
      - What is going on in this <view>?
      - What is happening here?
      - What task is the robot performing?
      - How is the <person> interacting with the <thing>?
      - What is the overall activity of the camera wearer?
      - Summarize what the <person> does in the video.
      - Describe the action in the clip.
      - Did the robot succeed in picking up the <thing>?
      - Was the instruction to <task> completed?
      - Did the <person> <do>?
      - The <person> is <doing>.
      - Someone is <doing> in the <room>.
  Social understanding:
    group: Scene and action understanding
    definition: Read people's feelings, roles and relationships.
    examples:
      - How does the <person> feel?
      - How is the <person> feeling about the gift?
      - What emotion does this face show?
      - Is the <person> happy or upset?
      - What is the mood of the <view>?
      - What is the expression on the face of the <person>?
      - What is the relationship between the <person> and the <person>?
      - How are the two people related?
      - Do these people know each other?
      - What is the probable job of the <person>?
      - What role does the <person> have in the group?
      - Who is in charge here?
      - What is the attitude of the speaker towards the listener?
      - Sam forgot a friend's birthday. How would the friend feel?
      - Is the <person> being sarcastic?
      - What does the <person> believe that the other one knows?
      - Describe the feelings of the <person>.
      - The <person> looks nervous.
