package remote

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// Some accounts demand a size limit for every stream, and the broker then reserves that much of its disk.
const (
	// ticketBytes holds some 30,000 tickets. A ticket that is pushed out is offered again.
	ticketBytes = 4 << 20
	// resultBytes holds the results of some 350 hours of audio, and a result stays only until the daemon has read it.
	resultBytes = 256 << 20
	leastBytes  = 256 << 10
)

// noRoomCodes are nats-server's errors for a stream that is too large: no server of a cluster has room, too few
// resources, too little storage, and over the account's limit for one stream.
var noRoomCodes = []jetstream.ErrorCode{10005, 10023, 10047, 10122}

// createQueue creates the stream, the object store and the consumer. An existing stream or store is not changed, so an
// operator may give it replicas or another size.
func (b broker) createQueue(ctx context.Context, ackWait time.Duration) error {
	_, err := b.js.Stream(ctx, b.queue)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		err = shrinkToFit(ticketBytes, func(size int64) error {
			_, err := b.js.CreateStream(ctx, jetstream.StreamConfig{
				Name: b.queue, Subjects: []string{b.subject("jobs.*")}, Retention: jetstream.WorkQueuePolicy, MaxBytes: size,
			})
			return err
		})
	}
	if err != nil {
		return err
	}
	if _, err = b.js.ObjectStore(ctx, b.queue); errors.Is(err, jetstream.ErrBucketNotFound) {
		err = shrinkToFit(resultBytes, func(size int64) error {
			_, err := b.js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: b.queue, TTL: time.Hour, MaxBytes: size})
			return err
		})
	}
	if err != nil {
		return err
	}
	const unlimited, mostIdleSlots = -1, 1 << 20
	_, err = b.js.CreateOrUpdateConsumer(ctx, b.queue, jetstream.ConsumerConfig{
		Durable: consumerName, AckWait: ackWait, MaxAckPending: unlimited, MaxWaiting: mostIdleSlots,
	})
	return err
}

// shrinkToFit halves a size until the broker has room for it. A client cannot ask how much room a server has.
func shrinkToFit(size int64, create func(size int64) error) error {
	for ; ; size /= 2 {
		err := create(size)
		refusal, ok := errors.AsType[*jetstream.APIError](err)
		if !ok || !slices.Contains(noRoomCodes, refusal.ErrorCode) || size <= leastBytes {
			return err
		}
	}
}
