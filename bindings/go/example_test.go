package sampling_test

import (
	"errors"
	"fmt"
	"log"

	sampling "git.example/libsampling.git/bindings/go"
)

func Example() {
	logits := []float32{6.0, 4.4, 4.0, 3.6, -2.0}
	sampler, err := sampling.New(len(logits), sampling.WithTemperature(0.8), sampling.WithMinP(0.5))
	if err != nil {
		log.Fatal(err)
	}
	defer sampler.Close()
	fmt.Println(sampler.Next(logits))
	// Output: 0 <nil>
}

func ExampleSampler_NextWith() {
	sampler, err := sampling.New(3, sampling.WithTemperature(0))
	if err != nil {
		log.Fatal(err)
	}
	defer sampler.Close()
	step := sampling.Step{Mask: []uint32{0b110}}
	logprobs := sampling.Logprobs{NTop: 2}
	token, err := sampler.NextWith(sampling.F32([]float32{2, 1, 0}), &step, &logprobs)
	fmt.Printf("%d %.2f %v %v\n", token, logprobs.Logprob, logprobs.TopIDs, err)
	// Output: 1 -1.41 [0 1] <nil>
}

func ExampleSampler_Verify() {
	sampler, err := sampling.New(3, sampling.WithTemperature(0), sampling.WithFrequencyPenalty(1))
	if err != nil {
		log.Fatal(err)
	}
	defer sampler.Close()
	rows := sampling.Rows{Logits: sampling.F32([]float32{3, 2.5, 0, 3, 2.5, 0}), Count: 2}
	fmt.Println(sampler.Verify(nil, rows, sampling.Draft{Tokens: []int32{0, 0}}, nil))
	// Output: [0 1] <nil>
}

func ExampleStopMatcher() {
	stop, err := sampling.NewStopMatcher("\nQ:")
	if err != nil {
		log.Fatal(err)
	}
	defer stop.Close()
	var text []byte
	for _, piece := range []string{"ok", "\n", "Q", ": x"} {
		if text, err = stop.Feed(text, []byte(piece)); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Printf("%q\n", text)
	// Output: "ok"
}

func ExampleTemplate() {
	template, err := sampling.NewTemplate(100, []byte(`{"eos_token_id": [2, 7]}`),
		sampling.WithTemperature(0.6), sampling.WithLock(sampling.SettingTemperature))
	if err != nil {
		log.Fatal(err)
	}
	defer template.Close()

	request, err := template.Apply([]byte(`{"messages": [], "top_p": 0.9}`))
	if err != nil {
		log.Fatal(err)
	}
	defer request.Close()
	fmt.Printf("%s\n", request.HostFields)

	_, err = template.Apply([]byte(`{"temperature": 1}`))
	fmt.Println(errors.Is(err, sampling.ErrLocked))
	// Output:
	// map[messages:[]]
	// true
}
