print("training on", open("data.txt").read())
