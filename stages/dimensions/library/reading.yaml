groups:
  Reading:
    definition: Reading text in a picture, or understanding a written passage.
  Charts and tables:
    definition: Reading and comparing the values in a chart, table or diagram.

capabilities:
  Text recognition:
    group: Reading
    definition: Read the words or digits in a picture, sign or document.
    media: [image, video]
    examples:
      - What does the sign say?
      - What is written on the <thing>?
      - What word is printed in the <view>?
      - Which letters appear on the <fixture>?
      - What text is shown at the top of the page?
      - What digits are in this image?
      - What is the number shown in the picture?
      - What value is printed next to this entry on the label?
      - What number is on the shirt of the <person>?
      - What is the licence plate of the car?
      - What is the name of the shop?
      - Which brand name is on the label?
      - What is the title of this book, and who is its author?
      - What is the total amount on the receipt?
      - On what date was this invoice issued?
      - To whom is the letter addressed?
      - What is entered in the address field of the form?
      - What phone number does the poster give?
      - What is the heading of the document?
      - How many calories does the nutrition label list?
      - What do the subtitles say?
      - Read the handwriting.
      - Transcribe all the text in the image.
      - Write the handwritten formula in LaTeX.
      - Extract the company name from the scanned page.
      - The sign reads "No entry".
  Reading comprehension:
    group: Reading
    definition: Understand what a written passage or sentence says and implies.
    media: [none]
    examples:
      - According to the passage, why did the family leave the village?
      - What is the main idea of the text?
      - What does the author imply in the second paragraph?
      - Which title suits the article best?
      - What can be inferred from the story?
      - Read the paragraph and answer the question about it.
      - Based on the dialogue, what did the two speakers agree on?
      - What does the word "it" refer to in this sentence?
      - What does the underlined phrase mean in this context?
      - Do these two sentences mean the same?
      - Does the first sentence entail, contradict or leave open the second?
      - Is the claim supported by the text?
      - Which ending completes the story best?
      - Which word fills the blank in the sentence?
      - What is the tone of this review?
      - Summarize the article in two sentences.
      - The passage states that the plan was abandoned.
  Chart reading:
    group: Charts and tables
    definition: Read and compare the values in a chart, plot, table or diagram.
    media: [image]
    examples:
      - What is the value of the tallest bar?
      - Which category has the lowest value in the chart?
      - In which year did sales peak, according to the graph?
      - What percentage of respondents chose the first option?
      - What share does the largest slice of the pie chart have?
      - What is the difference between the highest and the lowest bar?
      - What is the sum of the two smallest values in the plot?
      - How many bars have a value above 40?
      - How many countries in the dataset score below the average?
      - Is <colour> greater than <colour> in the plot?
      - What is the average of the <colour> line?
      - Does the <colour> curve cross the <colour> curve?
      - Is the <colour> series the maximum?
      - What is the label of the vertical axis?
      - How many entries does the legend have?
      - What trend does the line show between 2005 and 2015?
      - Which country had the highest rate in 2019?
      - What was the revenue in the third quarter?
      - Which method has the best accuracy in the table?
      - According to the table, which row has the greatest total?
      - Look at the timetable. When does the last train leave?
      - Which step follows the decision in the flowchart?
      - What does the arrow in the diagram connect?
      - Which region is darkest on the map?
      - Convert the chart into a table.
      - The chart shows that exports rose every year.
