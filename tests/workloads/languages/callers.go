// Three callers spend 70, 20 and 10% of the time in a leaf that makes no frame.
package main

const unit = 40000000

var sink int

//go:noinline
func leaf(count int) {
	for i := 0; i < count; i++ {
		sink += i
	}
}

//go:noinline
func large() { leaf(7 * unit) }

//go:noinline
func medium() { leaf(2 * unit) }

//go:noinline
func small() { leaf(unit) }

func main() {
	large()
	medium()
	small()
}
