groups:
  Object perception:
    definition: Seeing what an object is, what it looks like, what state it is in, or which one is meant.
    aliases: [PercepObj]

capabilities:
  Object recognition:
    group: Object perception
    definition: Identify what an object, animal or person is, or whether it is there.
    media: [image, video]
    examples:
      - What is the <colour> object <relation> the <fixture>?
      - What is that thing lying on the <fixture>?
      - What is <relation> the <fixture>?
      - What can be seen on the <fixture> in the <room>?
      - What is kept in the <fixture>?
      - What is hanging from the <fixture>?
      - What is the <person> holding?
      - What is the <person> carrying in one hand?
      - What is the <person> wearing?
      - What does the <person> have on their head?
      - What is the <person> sitting on?
      - What was the <person> playing with?
      - What item do I have in my left hand right now?
      - Which object am I looking at?
      - Do I have a <thing> in my hand?
      - Am I carrying a <thing>?
      - What animal appears in the <view>?
      - What kind of vehicle is shown?
      - What type of food is on the plate?
      - Which instrument is in the <view>?
      - What breed is the <animal>?
      - What species of plant is this?
      - Which piece of furniture stands by the <fixture>?
      - Which appliance is this?
      - Name the object in the foreground.
      - Identify the item inside the marked box.
      - List the objects on the <fixture>.
      - Is there a <thing> in the <view>?
      - Is there a <fixture> in the <room>?
      - Are there any <things> here?
      - Does the <view> contain a <animal>?
      - Can you see a <thing> anywhere?
      - Which of these objects does not appear in the <view>?
      - Which object did the <person> pick up?
      - Is this a <thing> or a <thing>?
      - Who is holding the <thing>?
      - Who is <doing>?
      - What is the <person> pushing along?
      - Which part of the <thing> is the <person> touching?
      - What did the <person> use to hit the <thing>?
      - What is shown at the start of the video?
      - Who is the person in this portrait?
      - What is the main subject of the <view>?
      - There is a <thing> in the <view>.
      - This is a photo of a <animal>.
      - What are the <colour> things called?
  Attribute recognition:
    group: Object perception
    definition: Tell the colour, material, shape, pattern or texture of an object.
    media: [image, video]
    examples:
      - What colour is the <thing>?
      - What color is the <fixture> in the <room>?
      - What is the color of the <thing> <relation> the <fixture>?
      - What color are the <things>?
      - Which colors does the <fixture> have?
      - What is the colour of the shirt that the <person> wears?
      - What color is the <thing> that I am holding?
      - Which color dominates the <view>?
      - What color is <mark> on the <label>?
      - Is the <thing> <colour>?
      - Is the <fixture> <colour> or <colour>?
      - Do the <thing> and the <thing> have the same color?
      - What is the <fixture> made of?
      - What material is the <thing>?
      - Is the <thing> in my hand made from plastic or metal?
      - What type of material covers the <fixture>?
      - Is the <fixture> wooden?
      - What shape is that <fixture>?
      - What is the shape of the <thing> <relation> the <fixture>?
      - Is the <thing> round or square?
      - What pattern is on the <thing>?
      - Is the <thing> striped, spotted or plain?
      - What texture does the surface of the <fixture> have?
      - Is the <thing> shiny or matte?
      - Is the <thing> transparent?
      - Is the <thing> soft or hard?
      - Does the <person> have long hair?
      - About what age is the <person>?
      - How is the <person> dressed?
      - What posture does the <person> have?
      - In what pose is the <person> sitting?
      - Is the <person> wearing a <colour> top?
      - What does the <thing> look like?
      - Describe the appearance of the <fixture>.
      - State the colour of the largest object.
      - The <thing> is <colour>.
      - The <fixture> is made of glass.
  Object state:
    group: Object perception
    definition: Tell whether something is open or closed, on or off, full or empty, clean or broken.
    media: [image, video]
    examples:
      - Is that <fixture> open now?
      - Is the <fixture> in the <room> open or closed?
      - Has the <fixture> been left shut?
      - Are the drawers closed?
      - Is the <thing> switched on?
      - Is the <fixture> turned on or off?
      - Are the lights in the <room> lit?
      - Did I leave the tap running?
      - Did someone forget to lock the <fixture>?
      - Is the <thing> full or empty?
      - Is there anything left in the <thing>?
      - Is this <fixture> clean or dusty?
      - Is the <room> tidy or messy?
      - Is the <thing> wet or dry?
      - Is the <thing> broken?
      - Does the <fixture> look damaged?
      - Is the <thing> plugged in?
      - Is the <thing> folded?
      - Are the blinds up or down?
      - Is the lid on the <thing>?
      - Is the fruit ripe, raw or cooked?
      - Is the <thing> upright or tipped over?
      - What state is the <fixture> in?
      - What is the condition of the <thing>?
      - Is the gripper open or closed?
      - Check whether the <fixture> is locked.
      - The <fixture> is open.
      - The <thing> is empty.
  Pointing:
    group: Object perception
    definition: Point at or draw a box around the object that a description refers to.
    answers: [points]
    media: [image, video]
    examples:
      - Point to the <thing>.
      - Point at the <colour> <thing> <relation> the <fixture>.
      - Please point out the second <thing> from the left.
      - Point to all the <things> in the <view>.
      - Click on the <thing> that the <person> is holding.
      - Mark the <fixture> in the <view>.
      - Locate the <colour> <thing> and give its coordinates.
      - Give the bounding box of the <person>.
      - Draw a box around the <animal>.
      - Which bounding box encloses the <thing> most accurately?
      - Which of the marked points lies on the <fixture>?
      - Which colored dot is on the <thing>?
      - Output the pixel coordinates of the <thing>.
      - Find the region that this phrase describes, the <person> by the <fixture>.
      - Segment the <thing>.
      - Detect every <thing> and return its box.
      - Which numbered object is the <thing>?
      - Tap the search button on the screen.
  Visual comparison:
    group: Object perception
    definition: Match or tell apart pictures, or parts of them, by their look, style or quality.
    media: [image]
    examples:
      - Which of the two images is more similar to the reference?
      - Which picture shows the same <thing> as the first one?
      - Do both photos show the same person?
      - What is different between the two pictures?
      - Spot the difference between the left and the right image.
      - Which point in the second image corresponds to the marked point in the first?
      - Find the matching keypoint in the other photo.
      - Which patch fills the missing part of the picture?
      - Which piece was cut out of this image?
      - Which painting is in the same style as the example?
      - Which of these images is a real photograph and not generated?
      - Has this photo been edited?
      - Which image is sharper?
      - Which of the two marked spots has the darker surface?
      - Which photo is the brightest?
      - Are the two patches the same shade?
      - Is this picture blurry, noisy or overexposed?
      - Pick the image that matches the sample.
      - The two images show the same object.
