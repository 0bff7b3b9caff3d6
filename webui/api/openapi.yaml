# Written by "go generate ./webui/api" from the routes and their types.
openapi: 3.0.3
info:
  title: indexd
  version: '1'
  description: Who speaks when in an archive. Times are in seconds. Results may gain fields.
security:
- token: []
components:
  responses:
    Error:
      content:
        application/json:
          schema:
            properties:
              error:
                allOf:
                - {$ref: '#/components/schemas/Error'}
                nullable: true
            required: [error]
            type: object
      description: A refusal or a failure.
  schemas:
    ActiveJob:
      properties:
        path: {type: string}
        progress: {type: number}
        started: {format: date-time, type: string}
      required: [path, started, progress]
      type: object
    Affected:
      properties:
        airings: {type: integer}
        examples:
          items: {type: string}
          type: array
        seconds: {type: number}
      required: [airings, seconds]
      type: object
    Airing:
      properties:
        added: {type: string}
        aired: {nullable: true, type: string}
        aired_guessed: {type: boolean}
        aired_source: {type: string}
        airing_id: {format: int64, type: integer}
        audio_gone: {type: boolean}
        copies:
          items: {type: string}
          type: array
        duration: {type: number}
        path: {type: string}
        recording_id: {format: int64, type: integer}
        station: {type: string}
        time_zone: {type: string}
        title: {type: string}
        version: {type: string}
      required:
      - airing_id
      - recording_id
      - path
      - title
      - station
      - aired
      - time_zone
      - aired_source
      - aired_guessed
      - duration
      - audio_gone
      - added
      - version
      type: object
    AiringEdit:
      properties:
        aired: {nullable: true, type: string}
        title: {nullable: true, type: string}
        version: {type: string}
      type: object
    CheckReport:
      properties:
        problems:
          items: {type: string}
          type: array
        repaired:
          items: {type: string}
          type: array
      required: [repaired, problems]
      type: object
    Choices:
      properties:
        folders:
          items: {type: string}
          type: array
        groups:
          items: {type: string}
          type: array
        stations:
          items: {type: string}
          type: array
        words: {type: boolean}
      required: [stations, folders, groups]
      type: object
    Clip:
      properties:
        end: {type: number}
        recording_id: {format: int64, type: integer}
        spans:
          items: {$ref: '#/components/schemas/Span'}
          type: array
        start: {type: number}
        voice_id: {format: int64, type: integer}
      type: object
    CloseCall:
      properties:
        added: {type: string}
        aired: {nullable: true, type: string}
        aired_guessed: {type: boolean}
        aired_source: {type: string}
        airing_id: {format: int64, type: integer}
        audio_gone: {type: boolean}
        confidence: {type: number}
        copies:
          items: {type: string}
          type: array
        duration: {type: number}
        listen: {$ref: '#/components/schemas/Turn'}
        path: {type: string}
        recording_id: {format: int64, type: integer}
        sample_id: {format: int64, type: integer}
        seconds: {type: number}
        speaker:
          allOf:
          - {$ref: '#/components/schemas/SpeakerRef'}
          nullable: true
        station: {type: string}
        suggested: {$ref: '#/components/schemas/SpeakerRef'}
        time_zone: {type: string}
        title: {type: string}
        turns:
          items: {$ref: '#/components/schemas/Turn'}
          type: array
        version: {type: string}
        voice_id: {format: int64, type: integer}
      required:
      - voice_id
      - airing_id
      - recording_id
      - path
      - title
      - station
      - aired
      - time_zone
      - aired_source
      - aired_guessed
      - duration
      - audio_gone
      - added
      - version
      - speaker
      - seconds
      - listen
      - turns
      - suggested
      - confidence
      - sample_id
      type: object
    CloseCalls:
      properties:
        calls:
          items: {$ref: '#/components/schemas/CloseCall'}
          type: array
        total: {type: integer}
      required: [total, calls]
      type: object
    Correction:
      properties:
        action: {type: string}
        name: {type: string}
        new: {type: boolean}
        recording_id: {format: int64, type: integer}
        spans:
          items: {$ref: '#/components/schemas/Span'}
          type: array
        speaker_id: {format: int64, type: integer}
        voice_id: {format: int64, type: integer}
      required: [action]
      type: object
    Counts:
      properties:
        failed: {type: integer}
        indexed: {type: integer}
        missing: {type: integer}
        pending: {type: integer}
      required: [indexed, pending, failed, missing]
      type: object
    Coverage:
      properties:
        seconds: {type: number}
        transcribed_seconds: {type: number}
      required: [seconds, transcribed_seconds]
      type: object
    DateChange:
      properties:
        aired: {type: string}
        line: {type: integer}
        old_aired: {type: string}
        old_title: {type: string}
        overrides: {type: boolean}
        path: {type: string}
        title: {type: string}
      required: [line, path, old_aired, aired, old_title, title, overrides]
      type: object
    DateImport:
      properties:
        files: {type: integer}
        id: {format: int64, type: integer}
        made: {format: date-time, type: string}
      required: [id, made, files]
      type: object
    DateImports:
      properties:
        imports:
          items: {$ref: '#/components/schemas/DateImport'}
          type: array
      required: [imports]
      type: object
    DatesImported:
      properties:
        changes:
          items: {$ref: '#/components/schemas/DateChange'}
          type: array
        corrected: {type: integer}
        date_column: {type: string}
        id: {format: int64, type: integer}
        refused:
          items: {type: string}
          type: array
        title_column: {type: string}
        unused_columns:
          items: {type: string}
          type: array
      required: [id, corrected, changes, refused, date_column, title_column, unused_columns]
      type: object
    DatesUndone:
      properties:
        kept:
          items: {type: string}
          type: array
        restored: {type: integer}
      required: [restored, kept]
      type: object
    Decision:
      properties:
        action: {type: string}
        id: {format: int64, type: integer}
        made: {format: date-time, type: string}
        recording_id: {format: int64, type: integer}
        spans:
          items: {$ref: '#/components/schemas/Span'}
          type: array
        speaker:
          allOf:
          - {$ref: '#/components/schemas/SpeakerRef'}
          nullable: true
      required: [id, recording_id, action, speaker, spans, made]
      type: object
    Decisions:
      properties:
        decisions:
          items: {$ref: '#/components/schemas/Decision'}
          type: array
      required: [decisions]
      type: object
    Download:
      properties:
        done: {type: integer}
        error: {type: string}
        running: {type: boolean}
        total: {type: integer}
      required: [running, done, total, error]
      type: object
    Enrolled:
      properties:
        created: {type: boolean}
        decisions:
          items: {format: int64, type: integer}
          type: array
        refused:
          items: {type: string}
          type: array
        samples:
          items: {$ref: '#/components/schemas/Sample'}
          type: array
        speaker: {$ref: '#/components/schemas/SpeakerRef'}
        warnings:
          items: {type: string}
          type: array
      required: [speaker, created, samples, warnings, refused, decisions]
      type: object
    Enrolment:
      properties:
        clips:
          items: {$ref: '#/components/schemas/Clip'}
          type: array
        name: {type: string}
        new: {type: boolean}
        speaker_id: {format: int64, type: integer}
      required: [clips]
      type: object
    Enrolments:
      properties:
        enrolled:
          items: {$ref: '#/components/schemas/Enrolled'}
          type: array
      required: [enrolled]
      type: object
    Error:
      properties:
        code: {type: string}
        message: {type: string}
        offered:
          items: {$ref: '#/components/schemas/SpeakerRef'}
          type: array
      required: [code, message]
      type: object
    Failure:
      properties:
        attempts: {type: integer}
        file_id: {format: int64, type: integer}
        next_try: {format: date-time, nullable: true, type: string}
        path: {type: string}
        reason: {type: string}
        state: {type: string}
      required: [file_id, path, reason, attempts, state, next_try]
      type: object
    FailureList:
      properties:
        failures:
          items: {$ref: '#/components/schemas/Failure'}
          type: array
        total: {type: integer}
      required: [total, failures]
      type: object
    FolderStatus:
      properties:
        last_scan: {format: date-time, nullable: true, type: string}
        online: {type: boolean}
        path: {type: string}
        problems:
          items: {type: string}
          type: array
        station: {type: string}
      required: [path, station, online, problems, last_scan]
      type: object
    Health:
      properties:
        ok: {type: boolean}
      required: [ok]
      type: object
    Hit:
      properties:
        added: {type: string}
        aired: {nullable: true, type: string}
        aired_guessed: {type: boolean}
        aired_source: {type: string}
        airing_id: {format: int64, type: integer}
        audio_gone: {type: boolean}
        confidence: {type: number}
        confirmed: {type: boolean}
        confirmed_seconds: {type: number}
        copies:
          items: {type: string}
          type: array
        duration: {type: number}
        group: {type: string}
        named: {type: string}
        older_model: {type: boolean}
        path: {type: string}
        recording_id: {format: int64, type: integer}
        seconds: {type: number}
        speaker: {type: string}
        speaker_id: {format: int64, type: integer}
        station: {type: string}
        time_zone: {type: string}
        title: {type: string}
        turns:
          items: {$ref: '#/components/schemas/Turn'}
          type: array
        version: {type: string}
      required:
      - speaker
      - speaker_id
      - group
      - airing_id
      - recording_id
      - path
      - title
      - station
      - aired
      - time_zone
      - aired_source
      - aired_guessed
      - duration
      - audio_gone
      - added
      - version
      - confidence
      - confirmed
      - seconds
      - confirmed_seconds
      - older_model
      - turns
      - named
      type: object
    Identity:
      properties:
        created:
          description: When the archive was made, in Unix milliseconds, or 0 if that is not known.
          format: int64
          type: integer
      required: [created]
      type: object
    Imported:
      properties:
        samples: {type: integer}
        speakers: {type: integer}
        warnings:
          items: {type: string}
          type: array
      required: [speakers, samples, warnings]
      type: object
    Lane:
      properties:
        confidence: {type: number}
        confirmed: {type: boolean}
        ignored: {type: boolean}
        label: {type: string}
        part: {type: boolean}
        seconds: {type: number}
        speaker:
          allOf:
          - {$ref: '#/components/schemas/SpeakerRef'}
          nullable: true
        suggested:
          allOf:
          - {$ref: '#/components/schemas/SpeakerRef'}
          nullable: true
        turns:
          items: {$ref: '#/components/schemas/Turn'}
          type: array
        voice_id: {format: int64, type: integer}
      required:
      - voice_id
      - label
      - speaker
      - confidence
      - confirmed
      - suggested
      - ignored
      - part
      - seconds
      - turns
      type: object
    LocalEnrolment:
      properties:
        annotations:
          description: An RTTM or Audacity label file beside its audio, or a folder of them.
          type: string
        tree: {description: A folder with one sub-folder per speaker., type: string}
      type: object
    Match:
      properties:
        added: {type: string}
        aired: {nullable: true, type: string}
        aired_guessed: {type: boolean}
        aired_source: {type: string}
        airing_id: {format: int64, type: integer}
        audio_gone: {type: boolean}
        copies:
          items: {type: string}
          type: array
        duration: {type: number}
        likely: {type: boolean}
        listen: {$ref: '#/components/schemas/Turn'}
        path: {type: string}
        recording_id: {format: int64, type: integer}
        score: {type: number}
        seconds: {type: number}
        speaker:
          allOf:
          - {$ref: '#/components/schemas/SpeakerRef'}
          nullable: true
        station: {type: string}
        time_zone: {type: string}
        title: {type: string}
        turns:
          items: {$ref: '#/components/schemas/Turn'}
          type: array
        version: {type: string}
        voice_id: {format: int64, type: integer}
      required:
      - voice_id
      - airing_id
      - recording_id
      - path
      - title
      - station
      - aired
      - time_zone
      - aired_source
      - aired_guessed
      - duration
      - audio_gone
      - added
      - version
      - speaker
      - seconds
      - listen
      - turns
      - score
      - likely
      type: object
    Matches:
      properties:
        matches:
          items: {$ref: '#/components/schemas/Match'}
          type: array
      required: [matches]
      type: object
    Merge:
      properties:
        into: {description: The id of the speaker to keep., format: int64, type: integer}
      required: [into]
      type: object
    MergePreview:
      properties:
        corrections: {type: integer}
        from: {$ref: '#/components/schemas/Speaker'}
        rejections: {type: integer}
        result: {$ref: '#/components/schemas/Speaker'}
      required: [from, result, corrections, rejections]
      type: object
    Passage:
      properties:
        correction_id: {format: int64, type: integer}
        end: {type: number}
        label: {type: string}
        speaker:
          allOf:
          - {$ref: '#/components/schemas/SpeakerRef'}
          nullable: true
        start: {type: number}
        text: {type: string}
        voice_id: {format: int64, type: integer}
      required: [start, end, text, label, speaker]
      type: object
    Pause:
      properties:
        paused: {nullable: true, type: boolean}
      required: [paused]
      type: object
    Purge:
      properties:
        folder:
          description: An absolute path. Purge the files below it that are gone, excluded or no longer watched.
          type: string
      type: object
    Purged:
      properties:
        airings: {type: integer}
        kept: {type: integer}
      required: [airings, kept]
      type: object
    Queue:
      properties:
        active:
          items: {$ref: '#/components/schemas/ActiveJob'}
          type: array
        done: {type: integer}
        paused: {type: boolean}
        seconds_left: {nullable: true, type: number}
        total_analysed: {type: integer}
        total_audio_seconds: {type: number}
        total_failures: {type: integer}
        total_work_seconds: {type: number}
        waiting: {type: integer}
        workers: {type: integer}
      required:
      - paused
      - workers
      - active
      - waiting
      - done
      - seconds_left
      - total_analysed
      - total_failures
      - total_audio_seconds
      - total_work_seconds
      type: object
    Recognition:
      properties:
        active:
          items: {$ref: '#/components/schemas/ActiveJob'}
          type: array
        done_seconds: {type: number}
        model: {type: string}
        recordings: {type: integer}
        seconds: {type: number}
        seconds_left: {nullable: true, type: number}
      required: [model, recordings, seconds, active, done_seconds, seconds_left]
      type: object
    Recording:
      properties:
        airings:
          items: {$ref: '#/components/schemas/Airing'}
          type: array
        audio_gone: {type: boolean}
        damage: {type: string}
        decisions:
          items: {$ref: '#/components/schemas/Decision'}
          type: array
        duration: {type: number}
        id: {format: int64, type: integer}
        lanes:
          items: {$ref: '#/components/schemas/Lane'}
          type: array
        loudness: {format: byte, type: string}
        music:
          items: {$ref: '#/components/schemas/Span'}
          type: array
        older_model: {type: boolean}
        transcript:
          allOf:
          - {$ref: '#/components/schemas/Transcript'}
          nullable: true
      required:
      - id
      - duration
      - damage
      - audio_gone
      - older_model
      - airings
      - lanes
      - music
      - loudness
      - decisions
      type: object
    RecordingList:
      properties:
        airings:
          items: {$ref: '#/components/schemas/Airing'}
          type: array
        guessed: {$ref: '#/components/schemas/Affected'}
        guessed_included: {type: boolean}
        imprecise: {$ref: '#/components/schemas/Affected'}
        total: {type: integer}
        unknown: {type: string}
        words:
          allOf:
          - {$ref: '#/components/schemas/Coverage'}
          nullable: true
      required: [total, airings, guessed, guessed_included, imprecise]
      type: object
    RecordingRef:
      properties:
        id: {format: int64, type: integer}
      required: [id]
      type: object
    RecurringVoice:
      properties:
        clips:
          items: {$ref: '#/components/schemas/VoiceClip'}
          type: array
        days: {type: integer}
        id: {format: int64, type: integer}
        ignored_by:
          items: {format: int64, type: integer}
          type: array
        recordings: {type: integer}
        seconds: {type: number}
      required: [id, days, recordings, seconds, clips]
      type: object
    RecurringVoices:
      properties:
        total: {type: integer}
        voices:
          items: {$ref: '#/components/schemas/RecurringVoice'}
          type: array
      required: [total, voices]
      type: object
    Reindex:
      properties:
        wait:
          description: Answer when the run has ended. Closing the connection interrupts the run.
          type: boolean
      type: object
    ReindexHistory:
      properties:
        runs:
          items: {$ref: '#/components/schemas/ReindexRun'}
          type: array
      required: [runs]
      type: object
    ReindexRun:
      properties:
        analysed: {type: integer}
        error: {type: string}
        finished: {format: date-time, nullable: true, type: string}
        id: {format: int64, type: integer}
        outcome: {type: string}
        relabelled: {type: integer}
        started: {format: date-time, type: string}
        trigger: {type: string}
      required: [id, trigger, started, finished, outcome, error, relabelled, analysed]
      type: object
    ReindexStatus:
      properties:
        last:
          allOf:
          - {$ref: '#/components/schemas/ReindexRun'}
          nullable: true
        next: {format: date-time, nullable: true, type: string}
        running: {type: boolean}
        schedule: {type: string}
      required: [schedule, next, running, last]
      type: object
    Reindexed:
      properties:
        run:
          allOf:
          - {$ref: '#/components/schemas/ReindexRun'}
          nullable: true
      required: [run]
      type: object
    Requested:
      properties:
        recordings: {type: integer}
        seconds: {type: number}
      required: [recordings, seconds]
      type: object
    Results:
      properties:
        guessed: {$ref: '#/components/schemas/Affected'}
        guessed_included: {type: boolean}
        hits:
          items: {$ref: '#/components/schemas/Hit'}
          type: array
        imprecise: {$ref: '#/components/schemas/Affected'}
        speakers:
          items: {$ref: '#/components/schemas/SpeakerRef'}
          type: array
        total: {type: integer}
        unknown: {type: string}
        words:
          allOf:
          - {$ref: '#/components/schemas/Coverage'}
          nullable: true
      required: [total, hits, speakers, guessed, guessed_included, imprecise]
      type: object
    Retried:
      properties:
        queued: {type: integer}
      required: [queued]
      type: object
    Retry:
      properties:
        file_id:
          description: One file of the list of failures. With none, all are queued.
          format: int64
          nullable: true
          type: integer
      type: object
    Sample:
      properties:
        added: {format: date-time, type: string}
        has_audio: {type: boolean}
        id: {format: int64, type: integer}
        recording_id: {format: int64, type: integer}
        seconds: {type: number}
        source: {type: string}
        speaker_id: {format: int64, type: integer}
        withdrawn: {type: boolean}
      required: [id, speaker_id, source, seconds, added, has_audio, withdrawn]
      type: object
    Span:
      properties:
        end: {type: number}
        start: {type: number}
      required: [start, end]
      type: object
    Speaker:
      properties:
        aliases:
          items: {type: string}
          type: array
        group: {type: string}
        id: {format: int64, type: integer}
        merged:
          items: {$ref: '#/components/schemas/SpeakerRef'}
          type: array
        name: {type: string}
        note: {type: string}
        recordings: {type: integer}
        sample_count: {type: integer}
        sample_seconds: {type: number}
        samples:
          items: {$ref: '#/components/schemas/Sample'}
          type: array
        seconds: {type: number}
        version: {type: string}
      required:
      - id
      - name
      - group
      - aliases
      - note
      - sample_count
      - sample_seconds
      - recordings
      - seconds
      - version
      type: object
    SpeakerEdit:
      properties:
        aliases:
          items: {type: string}
          nullable: true
          type: array
        group: {nullable: true, type: string}
        name: {nullable: true, type: string}
        note: {nullable: true, type: string}
        version: {type: string}
      type: object
    SpeakerList:
      properties:
        speakers:
          items: {$ref: '#/components/schemas/Speaker'}
          type: array
        total: {type: integer}
      required: [total, speakers]
      type: object
    SpeakerRef:
      properties:
        group: {type: string}
        id: {format: int64, type: integer}
        name: {type: string}
      required: [id, name, group]
      type: object
    Status:
      properties:
        audio_seconds: {type: number}
        daemon: {type: boolean}
        download: {$ref: '#/components/schemas/Download'}
        folders:
          items: {$ref: '#/components/schemas/FolderStatus'}
          type: array
        model: {type: string}
        network: {type: string}
        outdated: {type: integer}
        problems:
          items: {type: string}
          type: array
        queue: {$ref: '#/components/schemas/Queue'}
        recognition:
          allOf:
          - {$ref: '#/components/schemas/Recognition'}
          nullable: true
        recordings: {$ref: '#/components/schemas/Counts'}
        reindex: {$ref: '#/components/schemas/ReindexStatus'}
        relabel_pending: {type: boolean}
        segmentation_network: {type: boolean}
        speakers: {type: integer}
        tasks:
          items: {$ref: '#/components/schemas/Task'}
          type: array
        workers:
          items: {$ref: '#/components/schemas/Worker'}
          type: array
      required:
      - recordings
      - audio_seconds
      - speakers
      - model
      - network
      - segmentation_network
      - download
      - outdated
      - daemon
      - folders
      - queue
      - tasks
      - relabel_pending
      - reindex
      - problems
      type: object
    Task:
      properties:
        done: {type: integer}
        total: {type: integer}
        what: {type: string}
      required: [what, done, total]
      type: object
    TextCorrection:
      properties:
        end: {type: number}
        id: {format: int64, type: integer}
        made: {format: date-time, type: string}
        recording_id: {format: int64, type: integer}
        start: {type: number}
        text: {type: string}
      required: [id, recording_id, start, end, text, made]
      type: object
    TextEdit:
      properties:
        end: {type: number}
        recording_id: {format: int64, type: integer}
        start: {type: number}
        text: {type: string}
        was: {nullable: true, type: string}
      required: [recording_id, start, end, text]
      type: object
    Totals:
      properties:
        automatic_seconds: {type: number}
        by: {type: string}
        confirmed_seconds: {type: number}
        guessed: {$ref: '#/components/schemas/Affected'}
        guessed_included: {type: boolean}
        imprecise: {$ref: '#/components/schemas/Affected'}
        indexed_airings: {type: integer}
        indexed_seconds: {type: number}
        overlap_seconds: {type: number}
        recordings: {$ref: '#/components/schemas/Counts'}
        rows:
          items: {$ref: '#/components/schemas/TotalsRow'}
          type: array
        speakers:
          items: {$ref: '#/components/schemas/SpeakerRef'}
          type: array
        undated_airings: {type: integer}
        undated_seconds: {type: number}
        unidentified_seconds: {type: number}
        unknown: {type: string}
        words:
          allOf:
          - {$ref: '#/components/schemas/Coverage'}
          nullable: true
      required:
      - by
      - rows
      - confirmed_seconds
      - automatic_seconds
      - undated_seconds
      - undated_airings
      - guessed
      - guessed_included
      - imprecise
      - overlap_seconds
      - speakers
      - indexed_seconds
      - indexed_airings
      - unidentified_seconds
      - recordings
      type: object
    TotalsRow:
      properties:
        appearances: {type: integer}
        automatic_seconds: {type: number}
        confirmed_seconds: {type: number}
        label: {type: string}
        seconds: {type: number}
        speaker_id: {format: int64, type: integer}
      required: [label, appearances, seconds, confirmed_seconds, automatic_seconds]
      type: object
    Transcribe:
      properties:
        recording_id: {format: int64, type: integer}
        speaker_id: {format: int64, type: integer}
      type: object
    Transcript:
      properties:
        corrections:
          items: {$ref: '#/components/schemas/TextCorrection'}
          type: array
        passages:
          items: {$ref: '#/components/schemas/Passage'}
          type: array
        requested: {type: boolean}
        seconds: {type: number}
        source: {type: string}
        transcribed_seconds: {type: number}
      required: [source, seconds, transcribed_seconds, requested, passages, corrections]
      type: object
    Turn:
      properties:
        confirmed: {type: boolean}
        end: {type: number}
        marks:
          items:
            items: {type: integer}
            type: array
          type: array
        music_bed: {type: boolean}
        narrow: {type: boolean}
        start: {type: number}
        text: {type: string}
        voice_id: {format: int64, type: integer}
      required: [start, end]
      type: object
    VoiceClip:
      properties:
        added: {type: string}
        aired: {nullable: true, type: string}
        aired_guessed: {type: boolean}
        aired_source: {type: string}
        airing_id: {format: int64, type: integer}
        audio_gone: {type: boolean}
        copies:
          items: {type: string}
          type: array
        duration: {type: number}
        listen: {$ref: '#/components/schemas/Turn'}
        path: {type: string}
        recording_id: {format: int64, type: integer}
        seconds: {type: number}
        speaker:
          allOf:
          - {$ref: '#/components/schemas/SpeakerRef'}
          nullable: true
        station: {type: string}
        time_zone: {type: string}
        title: {type: string}
        turns:
          items: {$ref: '#/components/schemas/Turn'}
          type: array
        version: {type: string}
        voice_id: {format: int64, type: integer}
      required:
      - voice_id
      - airing_id
      - recording_id
      - path
      - title
      - station
      - aired
      - time_zone
      - aired_source
      - aired_guessed
      - duration
      - audio_gone
      - added
      - version
      - speaker
      - seconds
      - listen
      - turns
      type: object
    Worker:
      properties:
        active: {type: integer}
        analysed: {type: integer}
        audio_seconds: {type: number}
        model: {type: string}
        name: {type: string}
        problem: {type: string}
        slots: {type: integer}
        speed: {type: number}
        version: {type: string}
        whisper: {type: string}
        work_seconds: {type: number}
      required:
      - name
      - version
      - model
      - slots
      - active
      - analysed
      - audio_seconds
      - work_seconds
      - speed
      - problem
      type: object
  securitySchemes:
    token: {scheme: bearer, type: http}
paths:
  /api/v1/airings/{id}:
    patch:
      parameters:
      - in: path
        name: id
        required: true
        schema: {format: int64, type: integer}
      requestBody:
        content:
          application/json:
            schema: {$ref: '#/components/schemas/AiringEdit'}
      responses:
        '200':
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Airing'}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: Correct an airing's date or title
  /api/v1/archive:
    get:
      responses:
        '200':
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Identity'}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: Tell this archive from others
  /api/v1/backup:
    get:
      responses:
        '200':
          content:
            application/zip:
              schema: {format: binary, type: string}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: Make a backup
  /api/v1/check:
    post:
      responses:
        '200':
          content:
            application/json:
              schema: {$ref: '#/components/schemas/CheckReport'}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: Look for damage, and repair what can be rebuilt
  /api/v1/choices:
    get:
      responses:
        '200':
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Choices'}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: List the stations, folders and groups
  /api/v1/dates:
    get:
      responses:
        '200':
          content:
            application/json:
              schema: {$ref: '#/components/schemas/DateImports'}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: List the imports of dates that can be undone
    post:
      requestBody:
        content:
          multipart/form-data:
            schema:
              properties:
                dry_run: {description: Only show what would change., type: boolean}
                file:
                  items: {format: binary, type: string}
                  type: array
              required: [file]
              type: object
        required: true
      responses:
        '200':
          content:
            application/json:
              schema: {$ref: '#/components/schemas/DatesImported'}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: Correct dates and titles from a CSV of path, date and title
  /api/v1/dates/{id}:
    delete:
      parameters:
      - in: path
        name: id
        required: true
        schema: {format: int64, type: integer}
      responses:
        '200':
          content:
            application/json:
              schema: {$ref: '#/components/schemas/DatesUndone'}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: Undo an import of dates
  /api/v1/decisions:
    get:
      parameters:
      - description: Return at most this many, up to 10000.
        in: query
        name: limit
        schema: {type: integer}
      - description: Skip this many first.
        in: query
        name: offset
        schema: {type: integer}
      responses:
        '200':
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Decisions'}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: List the corrections that have not been undone, the latest first
    post:
      requestBody:
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Correction'}
      responses:
        '200':
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Decision'}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: 'Correct a voice or spans: confirm, reject, assign, nobody or ignore'
  /api/v1/decisions/{id}:
    delete:
      parameters:
      - in: path
        name: id
        required: true
        schema: {format: int64, type: integer}
      responses:
        '200':
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Decision'}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: Undo a correction
  /api/v1/decisions/latest:
    delete:
      responses:
        '200':
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Decision'}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: Undo the latest correction
  /api/v1/enroll:
    post:
      requestBody:
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Enrolment'}
      responses:
        '200':
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Enrolled'}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: Enrol indexed voices or spans of recordings
  /api/v1/enroll/annotations:
    post:
      requestBody:
        content:
          multipart/form-data:
            schema:
              properties:
                file:
                  items: {format: binary, type: string}
                  type: array
              required: [file]
              type: object
        required: true
      responses:
        '200':
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Enrolments'}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: Enrol from audio and its RTTM or Audacity label file of the same name
  /api/v1/enroll/files:
    post:
      requestBody:
        content:
          multipart/form-data:
            schema:
              properties:
                end: {description: Use the audio up to this second., type: number}
                file:
                  items: {format: binary, type: string}
                  type: array
                name: {type: string}
                new: {type: boolean}
                speaker_id: {format: int64, type: integer}
                start: {description: Use the audio from this second on., type: number}
              required: [file]
              type: object
        required: true
      responses:
        '200':
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Enrolled'}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: Enrol clips
  /api/v1/enroll/local:
    post:
      requestBody:
        content:
          application/json:
            schema: {$ref: '#/components/schemas/LocalEnrolment'}
      responses:
        '200':
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Enrolments'}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: Enrol from the daemon's disk (on the socket only)
  /api/v1/failures:
    get:
      parameters:
      - description: Return at most this many, up to 10000.
        in: query
        name: limit
        schema: {type: integer}
      - description: Skip this many first.
        in: query
        name: offset
        schema: {type: integer}
      responses:
        '200':
          content:
            application/json:
              schema: {$ref: '#/components/schemas/FailureList'}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: List files that could not be indexed, or only in part
  /api/v1/library:
    get:
      responses:
        '200':
          content:
            application/zip:
              schema: {format: binary, type: string}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: Export the speakers and their samples
    post:
      requestBody:
        content:
          multipart/form-data:
            schema:
              properties:
                file:
                  items: {format: binary, type: string}
                  type: array
              required: [file]
              type: object
        required: true
      responses:
        '200':
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Imported'}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: Import a library
  /api/v1/networks:
    post:
      responses:
        '204': {description: Done.}
        default: {$ref: '#/components/responses/Error'}
      summary: Start the download of the speaker and segmentation networks
  /api/v1/openapi.yaml:
    get:
      responses:
        '200':
          content:
            application/yaml:
              schema: {format: binary, type: string}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: Describe the API
  /api/v1/pause:
    post:
      requestBody:
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Pause'}
      responses:
        '204': {description: Done.}
        default: {$ref: '#/components/responses/Error'}
      summary: Pause or resume analysis
  /api/v1/purge:
    post:
      requestBody:
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Purge'}
      responses:
        '200':
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Purged'}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: Purge every airing whose file is gone, or a folder
  /api/v1/recordings:
    get:
      parameters:
      - description: Aired in or after 1970s, 1984, June 1984, 1984-06-02 or 1984-06-02T07:30, in the station's time zone.
        in: query
        name: from
        schema: {type: string}
      - description: Aired in or before this.
        in: query
        name: to
        schema: {type: string}
      - description: Whether filters and reports by date include or exclude dates that are guesses. Searches include them by default, and reports do not.
        in: query
        name: guessed
        schema: {type: string}
      - description: Only this station.
        in: query
        name: station
        schema: {type: string}
      - description: Only files in or below this folder.
        in: query
        name: folder
        schema: {type: string}
      - description: Words of the file's name or the title, or a file's whole name.
        in: query
        name: text
        schema: {type: string}
      - description: Only those whose audio is gone.
        in: query
        name: gone
        schema: {type: boolean}
      - description: newest (the default), oldest or added.
        in: query
        name: sort
        schema: {type: string}
      - description: Return at most this many, up to 10000.
        in: query
        name: limit
        schema: {type: integer}
      - description: Skip this many first.
        in: query
        name: offset
        schema: {type: integer}
      responses:
        '200':
          content:
            application/json:
              schema: {$ref: '#/components/schemas/RecordingList'}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: List airings
  /api/v1/recordings/{id}:
    delete:
      parameters:
      - in: path
        name: id
        required: true
        schema: {format: int64, type: integer}
      responses:
        '200':
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Purged'}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: Purge a recording's airings whose files are gone, excluded or no longer watched
    get:
      parameters:
      - in: path
        name: id
        required: true
        schema: {format: int64, type: integer}
      - description: json (the default), rttm, vtt, srt, txt or audacity.
        in: query
        name: format
        schema: {type: string}
      responses:
        '200':
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Recording'}
            application/x-subrip:
              schema: {format: binary, type: string}
            text/plain:
              schema: {format: binary, type: string}
            text/vtt:
              schema: {format: binary, type: string}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: Show or export a recording
  /api/v1/recordings/{id}/audio:
    get:
      parameters:
      - in: path
        name: id
        required: true
        schema: {format: int64, type: integer}
      - description: Name the clip after this airing's file.
        in: query
        name: airing
        schema: {format: int64, type: integer}
      - description: Use the audio from this second on.
        in: query
        name: start
        schema: {type: number}
      - description: Use the audio up to this second.
        in: query
        name: end
        schema: {type: number}
      - description: Have a browser save it.
        in: query
        name: download
        schema: {type: boolean}
      responses:
        '200':
          content:
            audio/wav:
              schema: {format: binary, type: string}
          description: The result.
        '206':
          content:
            audio/wav:
              schema: {format: binary, type: string}
          description: The range asked for.
        default: {$ref: '#/components/responses/Error'}
      summary: Play a recording or a span of it, with range requests
  /api/v1/recordings/lookup:
    get:
      parameters:
      - description: The absolute path of an indexed file. Only the catalog is consulted.
        in: query
        name: path
        required: true
        schema: {type: string}
      responses:
        '200':
          content:
            application/json:
              schema: {$ref: '#/components/schemas/RecordingRef'}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: Find the recording in an indexed file
  /api/v1/recurring:
    get:
      parameters:
      - description: List the voices that are ignored instead.
        in: query
        name: ignored
        schema: {type: boolean}
      - description: Return at most this many, up to 10000.
        in: query
        name: limit
        schema: {type: integer}
      - description: Skip this many first.
        in: query
        name: offset
        schema: {type: integer}
      responses:
        '200':
          content:
            application/json:
              schema: {$ref: '#/components/schemas/RecurringVoices'}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: List unknown voices that recur
  /api/v1/reindex:
    get:
      parameters:
      - description: Return at most this many, up to 10000.
        in: query
        name: limit
        schema: {type: integer}
      - description: Skip this many first.
        in: query
        name: offset
        schema: {type: integer}
      responses:
        '200':
          content:
            application/json:
              schema: {$ref: '#/components/schemas/ReindexHistory'}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: List the runs of the re-index job
    post:
      requestBody:
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Reindex'}
      responses:
        '200':
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Reindexed'}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: Run the re-index job
  /api/v1/retry:
    post:
      requestBody:
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Retry'}
      responses:
        '200':
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Retried'}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: Queue one failed file again, or all
  /api/v1/review:
    get:
      parameters:
      - description: Return at most this many, up to 10000.
        in: query
        name: limit
        schema: {type: integer}
      - description: Skip this many first.
        in: query
        name: offset
        schema: {type: integer}
      responses:
        '200':
          content:
            application/json:
              schema: {$ref: '#/components/schemas/CloseCalls'}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: List close calls, the most useful first
  /api/v1/samples/{id}:
    delete:
      parameters:
      - in: path
        name: id
        required: true
        schema: {format: int64, type: integer}
      responses:
        '204': {description: Done.}
        default: {$ref: '#/components/responses/Error'}
      summary: Remove a sample
  /api/v1/samples/{id}/audio:
    get:
      parameters:
      - in: path
        name: id
        required: true
        schema: {format: int64, type: integer}
      responses:
        '200':
          content:
            audio/wav:
              schema: {format: binary, type: string}
          description: The result.
        '206':
          content:
            audio/wav:
              schema: {format: binary, type: string}
          description: The range asked for.
        default: {$ref: '#/components/responses/Error'}
      summary: Play a sample
  /api/v1/search:
    get:
      parameters:
      - description: A name or an alias. Case, accents and word order do not matter, and one typo is allowed. The default is all speakers.
        in: query
        name: speaker
        schema: {type: string}
      - description: Choose the speaker by id, when two have the same name.
        in: query
        name: speaker_id
        schema: {format: int64, type: integer}
      - description: Only speakers of this group.
        in: query
        name: group
        schema: {type: string}
      - description: Aired in or after 1970s, 1984, June 1984, 1984-06-02 or 1984-06-02T07:30, in the station's time zone.
        in: query
        name: from
        schema: {type: string}
      - description: Aired in or before this.
        in: query
        name: to
        schema: {type: string}
      - description: Whether filters and reports by date include or exclude dates that are guesses. Searches include them by default, and reports do not.
        in: query
        name: guessed
        schema: {type: string}
      - description: Only this station.
        in: query
        name: station
        schema: {type: string}
      - description: Only files in or below this folder.
        in: query
        name: folder
        schema: {type: string}
      - description: Words of the file's name or the title, or a file's whole name.
        in: query
        name: text
        schema: {type: string}
      - description: Only turns after this time of day.
        in: query
        name: time_from
        schema: {type: string}
      - description: Only turns before this time of day.
        in: query
        name: time_to
        schema: {type: string}
      - description: Only appearances with at least this many seconds of talk.
        in: query
        name: min_seconds
        schema: {type: number}
      - description: Only what a person has confirmed.
        in: query
        name: confirmed
        schema: {type: boolean}
      - description: Words, "a phrase" or the beginning* of a word, all said by one speaker. Case and accents do not matter. The turns are then the passages that match.
        in: query
        name: said
        schema: {type: string}
      - description: newest (the default), oldest, longest, confidence or added.
        in: query
        name: sort
        schema: {type: string}
      - description: Return at most this many, up to 10000.
        in: query
        name: limit
        schema: {type: integer}
      - description: Skip this many first.
        in: query
        name: offset
        schema: {type: integer}
      - description: csv and json return all results unless there is a limit; atom returns the most recently indexed or named. The default is one page of JSON.
        in: query
        name: format
        schema: {type: string}
      responses:
        '200':
          content:
            application/atom+xml:
              schema: {format: binary, type: string}
            application/json:
              schema: {$ref: '#/components/schemas/Results'}
            text/csv:
              schema: {format: binary, type: string}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: Find appearances
  /api/v1/settle:
    post:
      responses:
        '204': {description: Done.}
        default: {$ref: '#/components/responses/Error'}
      summary: Wait until changes to the library show in search results
  /api/v1/similar:
    get:
      parameters:
      - description: An indexed voice.
        in: query
        name: voice_id
        schema: {format: int64, type: integer}
      - description: A recording, with start and end, in place of a voice.
        in: query
        name: recording_id
        schema: {format: int64, type: integer}
      - description: Use the audio from this second on.
        in: query
        name: start
        schema: {type: number}
      - description: Use the audio up to this second.
        in: query
        name: end
        schema: {type: number}
      - description: Return at most this many.
        in: query
        name: limit
        schema: {type: integer}
      responses:
        '200':
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Matches'}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: Rank voices by their similarity to an indexed voice or span
    post:
      requestBody:
        content:
          multipart/form-data:
            schema:
              properties:
                end: {description: Use the audio up to this second., type: number}
                file:
                  items: {format: binary, type: string}
                  type: array
                limit: {description: Return at most this many., type: integer}
                start: {description: Use the audio from this second on., type: number}
              required: [file]
              type: object
        required: true
      responses:
        '200':
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Matches'}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: Rank voices by their similarity to a clip
  /api/v1/speakers:
    get:
      parameters:
      - description: Only speakers whose name or alias matches this beginning.
        in: query
        name: name
        schema: {type: string}
      - description: Return at most this many, up to 10000.
        in: query
        name: limit
        schema: {type: integer}
      - description: Skip this many first.
        in: query
        name: offset
        schema: {type: integer}
      responses:
        '200':
          content:
            application/json:
              schema: {$ref: '#/components/schemas/SpeakerList'}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: List speakers, or complete a name
  /api/v1/speakers/{id}:
    delete:
      parameters:
      - in: path
        name: id
        required: true
        schema: {format: int64, type: integer}
      responses:
        '204': {description: Done.}
        default: {$ref: '#/components/responses/Error'}
      summary: Delete a speaker with their samples and voiceprints
    get:
      parameters:
      - in: path
        name: id
        required: true
        schema: {format: int64, type: integer}
      responses:
        '200':
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Speaker'}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: Show a speaker and their samples
    patch:
      parameters:
      - in: path
        name: id
        required: true
        schema: {format: int64, type: integer}
      requestBody:
        content:
          application/json:
            schema: {$ref: '#/components/schemas/SpeakerEdit'}
      responses:
        '200':
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Speaker'}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: Change a speaker's name, aliases, note or group
  /api/v1/speakers/{id}/merge:
    delete:
      parameters:
      - in: path
        name: id
        required: true
        schema: {format: int64, type: integer}
      responses:
        '200':
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Speaker'}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: Undo a merge, by the id that the merged speaker had
    get:
      parameters:
      - in: path
        name: id
        required: true
        schema: {format: int64, type: integer}
      - description: The id of the speaker to keep.
        in: query
        name: into
        required: true
        schema: {format: int64, type: integer}
      responses:
        '200':
          content:
            application/json:
              schema: {$ref: '#/components/schemas/MergePreview'}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: Show what merging a speaker into another would do
    post:
      parameters:
      - in: path
        name: id
        required: true
        schema: {format: int64, type: integer}
      requestBody:
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Merge'}
      responses:
        '200':
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Speaker'}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: Merge a speaker into another
  /api/v1/speakers/lookup:
    get:
      parameters:
      - description: A whole name or alias, or an id. Typos are not allowed.
        in: query
        name: name
        required: true
        schema: {type: string}
      responses:
        '200':
          content:
            application/json:
              schema: {$ref: '#/components/schemas/SpeakerRef'}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: Find the one speaker with a name, an alias or an id
  /api/v1/status:
    get:
      responses:
        '200':
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Status'}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: Show the state of the archive and the work on it
  /api/v1/text-corrections:
    post:
      requestBody:
        content:
          application/json:
            schema: {$ref: '#/components/schemas/TextEdit'}
      responses:
        '200':
          content:
            application/json:
              schema: {$ref: '#/components/schemas/TextCorrection'}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: Correct what is said in a passage
  /api/v1/text-corrections/{id}:
    delete:
      parameters:
      - in: path
        name: id
        required: true
        schema: {format: int64, type: integer}
      responses:
        '200':
          content:
            application/json:
              schema: {$ref: '#/components/schemas/TextCorrection'}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: Undo a correction of what is said
  /api/v1/totals:
    get:
      parameters:
      - description: A name or an alias. Case, accents and word order do not matter, and one typo is allowed. The default is all speakers.
        in: query
        name: speaker
        schema: {type: string}
      - description: Choose the speaker by id, when two have the same name.
        in: query
        name: speaker_id
        schema: {format: int64, type: integer}
      - description: Only speakers of this group.
        in: query
        name: group
        schema: {type: string}
      - description: Aired in or after 1970s, 1984, June 1984, 1984-06-02 or 1984-06-02T07:30, in the station's time zone.
        in: query
        name: from
        schema: {type: string}
      - description: Aired in or before this.
        in: query
        name: to
        schema: {type: string}
      - description: Whether filters and reports by date include or exclude dates that are guesses. Searches include them by default, and reports do not.
        in: query
        name: guessed
        schema: {type: string}
      - description: Only this station.
        in: query
        name: station
        schema: {type: string}
      - description: Only files in or below this folder.
        in: query
        name: folder
        schema: {type: string}
      - description: Words of the file's name or the title, or a file's whole name.
        in: query
        name: text
        schema: {type: string}
      - description: Only turns after this time of day.
        in: query
        name: time_from
        schema: {type: string}
      - description: Only turns before this time of day.
        in: query
        name: time_to
        schema: {type: string}
      - description: Only appearances with at least this many seconds of talk.
        in: query
        name: min_seconds
        schema: {type: number}
      - description: Only what a person has confirmed.
        in: query
        name: confirmed
        schema: {type: boolean}
      - description: speaker (the default), group, station or month.
        in: query
        name: by
        schema: {type: string}
      - description: json (the default) or csv.
        in: query
        name: format
        schema: {type: string}
      responses:
        '200':
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Totals'}
            text/csv:
              schema: {format: binary, type: string}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: Add up talk time
  /api/v1/transcribe:
    post:
      requestBody:
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Transcribe'}
      responses:
        '200':
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Requested'}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: Recognise the speech of a recording or of a speaker before all other
  /healthz:
    get:
      responses:
        '200':
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Health'}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: Say whether the daemon works, with no login
  /metrics:
    get:
      responses:
        '200':
          content:
            text/plain:
              schema: {format: binary, type: string}
          description: The result.
        default: {$ref: '#/components/responses/Error'}
      summary: Give metrics to Prometheus
