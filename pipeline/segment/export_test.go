package segment

var Annealed = annealed
