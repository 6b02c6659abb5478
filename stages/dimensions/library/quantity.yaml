groups:
  Counting and measurement:
    definition: Giving a quantity, such as how many there are, or a size or distance as a number.
    aliases: [QuantNum]

capabilities:
  Counting:
    group: Counting and measurement
    definition: Say how many things there are, or how many times something happens.
    answers: [number]
    media: [image, video]
    examples:
      - How many <things> are there?
      - How many <things> are in the <view>?
      - How many <things> can be seen <relation> the <fixture>?
      - How many <colour> <things> does the <room> have?
      - How many <things> is the <person> holding?
      - How many <things> do I have in front of me?
      - How many people are <doing>?
      - How many people take part?
      - How many <things> appear throughout the video?
      - How many legs does the <fixture> have?
      - How many different kinds of <things> are visible?
      - How many times does the <person> <do>?
      - How often did the <person> <do>?
      - What is the number of <things> on the <fixture>?
      - What number of <things> are <colour>?
      - Count the <things>.
      - How many words are printed on the <label>?
      - Count all the <things> in the <room>.
      - Give the total number of <things> shown.
      - Are there more <things> than <things>?
      - Are there fewer than <count> <things>?
      - Is the number of <things> equal to the number of <things>?
      - Are there <count> <things> in the <view>?
      - There are <count> <things> in the <view>.
      - There are exactly <count> <colour> <things>.
      - At least <count> of the <things> are <colour>.
      - Each box holds at most <count> items.
      - Only one of the groups has 4 <colour> <things>.
  Measurement:
    group: Counting and measurement
    definition: Estimate a length, distance, area, angle or weight as a number, or read it from an instrument.
    answers: [number]
    media: [image, video]
    examples:
      - How tall is the <fixture>, in centimeters?
      - How wide is the <fixture>?
      - How long is the <thing> in inches?
      - What is the height of the <fixture> in meters?
      - What is the length of the longest side of the <fixture>?
      - How far is the <fixture> from the <fixture>, in meters?
      - How far away is the <person> from the camera?
      - What is the distance between the <thing> and the <fixture>?
      - How many feet separate the <fixture> and the <fixture>?
      - What is the floor area of the <room> in square meters?
      - How big is this room?
      - Estimate the width of the <thing>.
      - Estimate the ratio of the height of the <fixture> to its width.
      - Estimate how many times longer one edge is than the other.
      - Measure the gap between the two <things>.
      - By how many degrees is the <thing> tilted?
      - Roughly what angle do the two sticks make, in degrees?
      - About how much does the <thing> weigh?
      - How much liquid is in the <thing>, in millilitres?
      - What value does the gauge show?
      - What temperature does the thermometer read?
      - What time do the hands of the clock show?
      - The <fixture> is about two metres long.
