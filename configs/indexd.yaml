# Settings of indexd. None is required, and what is commented out here shows the default or an
# example. Name this file with --config, or put it in the data folder as indexd.yaml.
# `indexd config` checks it and prints the settings in use. The daemon reads it when it starts.
# A relative path starts from this file's folder.

# The catalog, the index and the samples. It must be on a local disk, outside the watched folders.
#data: ~/.local/share/indexd

# The address of the pages and the API. They ask for a login on any address.
#listen: 127.0.0.1:7433

# Names that browsers use for this machine, besides its own. Any other name is refused.
#hosts: [nas.example.org]

# indexd's address at a reverse proxy.
#public_url: https://voices.example.org

# Both are generated if they are not set; `indexd password` prints them. If you set one here,
# keep the quotes, and keep this file private.
#password: 'at least 8 characters'
#token: 'at-least-16-characters'

# A model that `indexd train` made, to use instead of the built-in one.
#model: /var/lib/indexd/ours.model

# The folder of the networks, which are used once `indexd models get` has put them there. The
# default is models in the data folder. "off" goes back to the built-in model alone.
#network: /usr/local/share/indexd

# The model for speech recognition, which is used once `indexd models get --words` has fetched it:
# tiny, base, small, turbo, off, or a folder with a Whisper of your choice.
#whisper: base

# The number of files analysed at once. The default is one for each core.
#workers: 4

# How long a file must stay unchanged before it is read.
#settle: 5s

# The time between scans, which find what file events miss. 0s means 1 to 15 minutes, depending
# on how long a scan takes.
#scan_every: 0s

# The job that scans the folders, updates all labels and queues old analyses again.
#reindex:
#  schedule: "30 4 * * *"        # cron: minute, hour, day, month, weekday; or off
#  time_zone: Europe/Oslo        # the default is the machine's
#  relabel_on_schedule: false    # true: after a change to the speakers, labels wait for this job

#log:
#  level: info                   # debug, info, warn or error
#  format: text                  # or json

# Analysis on other machines (docs/workers.md). With a URL, the daemon analyses nothing itself.
#nats:
#  url: tls://broker.example.org:4222
#  queue: indexd                 # one name for each daemon that shares the broker
#  timeout: 15s                  # a worker that is silent for this long counts as dead
#  user: indexd                  # log in with a user and a password,
#  password: 'keep this file private'
#  token: 'or-with-a-token'
#  credentials: indexd.creds     # or with a file of a JWT and its key
#  tls_ca: ca.pem                # the default is the system's authorities
#  tls_certificate: client.pem   # if the broker asks for one
#  tls_key: client-key.pem

# The watched folders. indexd only reads them. Folders on the command line are added to these.
#folders:
#  - /srv/archive/oral-history
#  - path: /srv/logger/p1
#    station: P1
#    time_zone: Europe/Oslo      # of the times in file names; the default is the machine's
#    date_pattern: "%d.%m.%Y"    # for names that do not put the year first
#    trust_bext: true            # the date in a bext or cart chunk is the broadcast date
#    track: 1                    # the default mixes them
#    channel: 1                  # the default mixes them
#    segmenter: auto
#    speakers: 2                 # the number of people in each recording, if it is always the same
#    transcribe: named           # whose speech is recognised: all (the default), named or none
#    language: de                # the default is to detect it
#    exclude: [jingles, "*_proxy.mp4"]
