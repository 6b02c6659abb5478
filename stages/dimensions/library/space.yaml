groups:
  Spatial reasoning:
    definition: Working out where things are, how they lie relative to each other or to a viewer, and which is nearer or larger.
    aliases: [SpatGeo]

capabilities:
  Spatial relations:
    group: Spatial reasoning
    definition: Judge how one thing lies relative to another, such as left, right, above, behind or between.
    media: [image, video]
    examples:
      - The <thing> is <relation> the <fixture>.
      - The <animal> is <relation> the <person>.
      - The <fixture> is <relation> the <animal>.
      - The <person> is <relation> the <thing>.
      - A <thing> lies <relation> a <thing>.
      - The <fixture> contains the <thing>.
      - A picture of a <thing> <relation> a <fixture>
      - A <animal> <relation> a <fixture>
      - The <things> surround the <fixture>.
      - The <fixture> is parallel to the <fixture>.
      - The <thing> is attached to the <fixture>.
      - There is a <colour> square <relation> a <colour> circle.
      - A <colour> block is stacked on a <colour> block.
      - A <colour> triangle touches the edge of its box.
      - Is the <thing> <relation> the <fixture>?
      - Is the <person> <relation> the <fixture>?
      - Is the <thing> to the left or to the right of the <thing>?
      - Is the <thing> above or below the <fixture>?
      - Is the <animal> in front of the <fixture> or behind it?
      - Where is the <thing> relative to the <fixture>?
      - Where is the <person> in relation to the <fixture>?
      - What is the position of the <thing> with respect to the <thing>?
      - What is the spatial relationship between the <thing> and the <fixture>?
      - On which side of the <fixture> is the <thing>?
      - Which side of the <person> is the <animal> on?
      - What lies between the <fixture> and the <fixture>?
      - Which object is directly to the left of the <fixture>?
      - Which object is immediately to the right of the <thing>?
      - What stands opposite the <fixture>?
      - What is right above the <fixture>?
      - What is behind the <fixture>?
      - How are the <things> arranged?
      - On the <label>, where is <mark> relative to <mark>?
      - Looking at the writing on the <label>, is <mark> above or below <mark>?
      - Of the signs on the <fixture>, on which side of <mark> is <mark> located?
      - Are the <things> in a row?
      - Describe the layout of the <room>.
      - Say how the <thing> and the <fixture> are positioned.
  Object localisation:
    group: Spatial reasoning
    definition: Say where an object is located.
    media: [image, video]
    examples:
      - Where is the <thing>?
      - Where is the <colour> <thing> kept?
      - Where is the <fixture> in the <room>?
      - Where are the <things>?
      - Where is the <animal> lying?
      - Where is the <person> standing?
      - Where did I put my <thing>?
      - Where did I last see the <thing>?
      - Where was the <thing> left?
      - Where can I find a <thing>?
      - I have lost my <thing>. Where is it?
      - Where in the <view> is the <thing> located?
      - In which part of the image is the <animal>?
      - In which corner is the <fixture>?
      - Which shelf is the <thing> on?
      - Which room has the <thing>?
      - Is the <thing> in the top half or the bottom half of the picture?
      - What is the location of the <fixture>?
      - Tell me where the <thing> is.
      - Help me find the <thing>.
      - The <thing> is in the lower left corner.
  Depth and size:
    group: Spatial reasoning
    definition: Compare distances and sizes, such as which is closer, taller or bigger, or whether something fits.
    media: [image, video]
    examples:
      - Which is closer to the camera, the <thing> or the <fixture>?
      - Which is nearer to me, the <fixture> or the <fixture>?
      - Which of the marked points is farther away?
      - Which object is closest to the <fixture>?
      - Which of these is furthest from the <fixture>?
      - Of all the objects here, which lies nearest to you?
      - Is the <thing> closer than the <thing>?
      - Is the <fixture> far away from me?
      - Order the objects from nearest to farthest.
      - Which is taller, the <fixture> or the <fixture>?
      - Which is bigger, the <thing> or the <thing>?
      - Is the <thing> larger than the <thing>?
      - Is the <fixture> higher than the <fixture>?
      - Are the two <things> the same size?
      - Which of the two lines is longer?
      - Which is the smallest object on the <fixture>?
      - Would the <thing> fit inside the <fixture>?
      - Is there enough room for a <fixture> <relation> the <fixture>?
      - Is there space on the <fixture> for another <thing>?
      - Is the <thing> longer or shorter than my arm?
      - Can a person squeeze between the <fixture> and the <fixture>?
      - Can the <fixture> pass through the doorway?
      - Could <count> people fit on the <fixture>?
      - Compare the heights of the <person> and the <person>.
      - The <thing> is smaller than the <thing>.
      - The <fixture> is closer to the viewer than the <fixture>.
  Viewpoint:
    group: Spatial reasoning
    definition: Work out directions from my own or another's point of view, and which way something faces.
    media: [image, video]
    examples:
      - Is the <thing> on my left or on my right?
      - Is the <fixture> in front of me or behind me?
      - Which side of me is the <person> on?
      - Where is the <fixture> relative to me?
      - In which direction is the <fixture> from where I stand?
      - What is on my right-hand side?
      - Is there a <fixture> on my left side?
      - Is there a <thing> behind me?
      - If you were the <person>, where would the <thing> be?
      - Imagine that you are the <person> in the <view>. On which side of you is the <fixture>?
      - From the perspective of the <person>, is the <thing> on the left or the right?
      - Seen from the <fixture>, where is the <fixture>?
      - Standing at the <fixture> and looking at the <fixture>, is the <fixture> to my left, right or back?
      - If I sit on the <fixture>, what is behind me?
      - Suppose you turn around. Where is the <fixture> then?
      - Which way must I look to see the <fixture>?
      - Which way is the <person> facing?
      - Is the <animal> facing the camera or away from it?
      - In what direction is the <fixture> oriented?
      - Can the <person> see the <thing> from there?
      - Is the <fixture> north, south, east or west of the <fixture>?
      - At what clock position is the <thing>?
      - From which angle was the second photo taken?
      - Which picture shows the same object from above?
      - What would the <fixture> look like from the other side?
      - Rotate the shape in your mind and pick the view that results.
      - Which drawing shows the same block figure, turned in space?
      - The <person> has the <fixture> on their left.
