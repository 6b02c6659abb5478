# Every capability draws on the same words, so that voters learn what is asked and not about what.
fillers:
  thing: [mug, bottle, backpack, laptop, book, towel, knife, umbrella, ball, lamp, pillow, box,
    phone, hammer, vase, bowl, toy, banana, cake, guitar, basket, clock, remote, jacket, broom,
    kettle, suitcase, plant, helmet, spoon, blanket, bucket, camera, rope, pizza, kite, pan, brush,
    skateboard, teddy bear, keyboard, cube, cylinder, sandwich, bag, paper, hat, stick, can, tray]
  things: [mugs, bottles, chairs, books, people, cars, windows, plates, dogs, apples, boxes, toys,
    children, pillows, birds, lamps, shoes, balloons, men, women, blocks, spheres, trees, pens,
    drawers, paintings, horses, screws, candles, players, bags, circles, squares, towels]
  fixture: [table, sofa, bed, fridge, sink, door, window, shelf, desk, cabinet, television, oven,
    chair, counter, bench, mirror, wardrobe, fence, staircase, rug, wall, bathtub, car, bus, truck,
    bicycle, tree, boat, whiteboard, fireplace, curtain, bin, microwave, ceiling fan, train]
  person: [man, woman, boy, girl, baby, child, lady, person, worker, cook, player, old man, toddler,
    driver, singer, man in black, woman in the red coat, girl with the hat, boy in blue, adult,
    dog, cat, robot, person on the left, cyclist, teacher, lady in white, kid]
  animal: [dog, cat, horse, bird, cow, sheep, elephant, zebra, bear, duck, rabbit, giraffe, monkey]
  room: [kitchen, bedroom, bathroom, office, living room, garage, hallway, garden, street, park,
    classroom, shop, workshop, dining room, station, playground, warehouse, yard]
  colour: [red, blue, green, yellow, black, white, brown, grey, orange, purple, pink, silver]
  view: [picture, image, photo, scene, video, clip, room, frame]
  do: [sit down, stand up, turn around, bend over, wave, open the door, pick up the toy, walk away,
    raise a hand, look down, laugh, jump, clap, lean forward, put down the cup, stop, run off,
    point at the screen, touch the wall, lie on the floor, hold the rail, move closer, nod,
    take off the hat, reach for the bag, push the cart, kneel, shake the bottle, smile]
  doing: [sitting down, standing up, turning around, bending over, waving, opening the door,
    picking up the toy, walking away, eating, dancing, washing the dishes, reading, cutting bread,
    throwing the ball, climbing the steps, talking, drinking water, playing the piano, swimming,
    sweeping the floor, riding a bike, typing, falling over, feeding the dog, folding clothes]
  did: [sat down, stood up, turned around, bent over, waved, opened the door, picked up the toy,
    walked away, fell, caught the ball, stopped singing, entered the room, put down the cup,
    finished eating, reached the end, looked at the camera, got off the swing, dropped the bag]
  task: [make tea, wash the dishes, change a tyre, hang a picture, clean the floor, cook rice,
    fix a leak, water the plants, iron a shirt, pack a suitcase, assemble the shelf, peel a potato,
    charge the phone, remove a stain, paint the wall, set the table, sharpen a pencil, fry an egg,
    sort the laundry, replace the bulb, wrap a gift, plant seeds, open the jar, tidy the desk]
  need: [dry my hands, cool the room, see in the dark, keep food cold, carry the shopping,
    cut this string, reach the top shelf, write a note, sit and rest, wipe up a spill, tell the time,
    heat my lunch, block the sunlight, listen to music, put out a fire, store my clothes,
    throw away rubbish, tighten a screw, get a drink, keep warm, check my appearance, call someone]
  relation: [to the left of, to the right of, above, below, behind, in front of, on top of, under,
    next to, inside, beside, near, far from, touching, across from, beneath, at the edge of,
    facing, outside, on, over, against, at the back of, in the middle of, away from]
  count: [two, three, four, five, six, seven]
  label: [sign, poster, banner, label, number plate, screen, shirt, packet]
  mark: [the letter K, the word STOP, the digit 4, the logo, the white text, the second letter]
  name: [Nora, Ben, Alice, Karim, Sofia, Peter, Mei, Jonas, Priya, Hugo]
