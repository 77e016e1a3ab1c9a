openapi: 3.1.0
info:
  title: Pramana
  description: Golden records for farmers, with the probability that each value is true.
  license:
    name: Apache-2.0 AND OFL-1.1
    identifier: Apache-2.0 AND OFL-1.1
  version: 0.1.0
paths:
  /health/live:
    get:
      tags:
      - Health
      summary: Whether the process is up
      operationId: live
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
      security: []
  /health/ready:
    get:
      tags:
      - Health
      summary: Whether the service can reach its database
      operationId: ready
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
      security: []
  /metrics:
    get:
      tags:
      - Health
      summary: Metrics, for Prometheus
      operationId: show_metrics
      responses:
        '200':
          description: OK
          content:
            text/plain:
              schema:
                type: string
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
      security: []
  /v1/agreements:
    get:
      tags:
      - Partners
      summary: List agreements, newest first
      operationId: list_agreements
      parameters:
      - name: limit
        in: query
        description: 'How many items to return: 100 by default.'
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: after
        in: query
        description: The `next` of the previous page.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Agreement'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
    post:
      tags:
      - Partners
      summary: Record a data-sharing agreement
      operationId: create_agreement
      parameters:
      - name: Idempotency-Key
        in: header
        description: Repeating a request under the same key, within a week, gives the first answer without its secret.
        required: false
        schema:
          type: string
          maxLength: 255
          minLength: 1
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Terms'
        required: true
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Agreement'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/agreements/{id}:
    get:
      tags:
      - Partners
      summary: Show an agreement
      operationId: get_agreement
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
          format: int64
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Agreement'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
    put:
      tags:
      - Partners
      summary: Replace an agreement's terms
      description: Its partner and purpose cannot change, and no consent widens with it.
      operationId: revise_agreement
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
          format: int64
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Terms'
        required: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Agreement'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
    delete:
      tags:
      - Partners
      summary: End an agreement for good
      operationId: end_agreement
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
          format: int64
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Agreement'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/agreements/{id}/notice:
    get:
      tags:
      - Consent
      summary: Show the notice that a farmer must see before consenting
      operationId: get_notice
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
          format: int64
      - name: fields
        in: query
        description: Separated by commas; by default, all of the agreement's.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Notice'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/audit:
    get:
      tags:
      - Audit
      summary: List the audit log, newest first
      operationId: list_audit
      parameters:
      - name: farmer
        in: query
        description: Only what concerned this farmer, with the downloads that held them.
        required: false
        schema:
          type: string
      - name: limit
        in: query
        description: 'How many items to return: 100 by default.'
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: after
        in: query
        description: The `next` of the previous page.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_AuditEntry'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/audit/verification:
    get:
      tags:
      - Audit
      summary: Check that the audit log has not been altered
      description: It reads the whole log.
      operationId: verify_audit
      parameters:
      - name: checkpoint
        in: query
        description: From an earlier check.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Verification'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/boundaries:
    post:
      tags:
      - Catalogue
      summary: Add or update the boundaries that maps show
      description: Takes a GeoJSON feature collection of up to 64 MiB, in longitude and latitude.
      operationId: load_boundaries
      parameters:
      - name: property
        in: query
        description: The property that holds each feature's place code or name; by default, the one that fits most.
        required: false
        schema:
          type: string
      - name: Idempotency-Key
        in: header
        description: Repeating a request under the same key, within a week, gives the first answer without its secret.
        required: false
        schema:
          type: string
          maxLength: 255
          minLength: 1
      requestBody:
        content:
          application/geo+json:
            schema:
              type: object
        required: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/BoundariesReport'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/campaigns:
    get:
      tags:
      - Notices
      summary: List campaigns, newest first
      operationId: list_campaigns
      parameters:
      - name: limit
        in: query
        description: 'How many items to return: 100 by default.'
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: after
        in: query
        description: The `next` of the previous page.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Campaign'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
    post:
      tags:
      - Notices
      summary: Rebuild the published run's draft campaign
      description: Once any of it has been released, it is returned as it is.
      operationId: draft_campaign
      parameters:
      - name: Idempotency-Key
        in: header
        description: Repeating a request under the same key, within a week, gives the first answer without its secret.
        required: false
        schema:
          type: string
          maxLength: 255
          minLength: 1
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CampaignLimits'
        required: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Campaign'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/campaigns/{id}:
    get:
      tags:
      - Notices
      summary: Show a campaign's counts, segments and cost, in all and by district
      operationId: get_campaign
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
          format: int32
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Campaign'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/campaigns/{id}/notices.csv:
    get:
      tags:
      - Notices
      summary: Download a campaign's notices
      operationId: download_notices
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
          format: int32
      responses:
        '200':
          description: OK
          content:
            text/csv:
              schema:
                type: string
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/campaigns/{id}/pause:
    post:
      tags:
      - Notices
      summary: Pause a campaign's SMS
      operationId: pause_campaign
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
          format: int32
      - name: Idempotency-Key
        in: header
        description: Repeating a request under the same key, within a week, gives the first answer without its secret.
        required: false
        schema:
          type: string
          maxLength: 255
          minLength: 1
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Campaign'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
    delete:
      tags:
      - Notices
      summary: Let a paused campaign go on
      operationId: resume_campaign
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
          format: int32
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Campaign'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/campaigns/{id}/release:
    post:
      tags:
      - Notices
      summary: Release a campaign, whole or by district
      description: With no gateway, its SMS stay queued, and only the worklists fill.
      operationId: release_campaign
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
          format: int32
      - name: Idempotency-Key
        in: header
        description: Repeating a request under the same key, within a week, gives the first answer without its secret.
        required: false
        schema:
          type: string
          maxLength: 255
          minLength: 1
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Release'
        required: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Campaign'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/catalogue/default:
    post:
      tags:
      - Catalogue
      summary: Install the default catalogue
      description: Adds each default field that is not yet defined, and lists those that it added.
      operationId: install_default_catalogue
      parameters:
      - name: Idempotency-Key
        in: header
        description: Repeating a request under the same key, within a week, gives the first answer without its secret.
        required: false
        schema:
          type: string
          maxLength: 255
          minLength: 1
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_ListedField'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/consents:
    post:
      tags:
      - Consent
      summary: Record up to 5,000 consents, all or none
      operationId: grant_consents
      parameters:
      - name: Idempotency-Key
        in: header
        description: Repeating a request under the same key, within a week, gives the first answer without its secret.
        required: false
        schema:
          type: string
          maxLength: 255
          minLength: 1
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Grants'
        required: true
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Consent'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/consents/{id}:
    get:
      tags:
      - Consent
      summary: Show a consent's receipt
      operationId: get_consent
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
          format: int64
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Consent'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
    delete:
      tags:
      - Consent
      summary: Withdraw a consent, from the partner's next request on
      operationId: withdraw_consent
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
          format: int64
      responses:
        '204':
          description: No Content
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/contacts:
    get:
      tags:
      - Notices
      summary: List the extension workers and Mo Seba Kendras that serve a place
      operationId: list_contacts
      parameters:
      - name: place
        in: query
        description: A place's code, at any level; by default, the caller's whole area.
        required: false
        schema:
          type: string
      - name: limit
        in: query
        description: 'How many items to return: 100 by default.'
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: after
        in: query
        description: The `next` of the previous page.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Contact'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
    post:
      tags:
      - Notices
      summary: Load extension workers and Mo Seba Kendras
      description: |-
        Takes a table with the columns `role`, `place`, `name` and optionally `mobile`. It replaces the
        earlier entries for each role and place that it names.
      operationId: load_contacts
      parameters:
      - name: Idempotency-Key
        in: header
        description: Repeating a request under the same key, within a week, gives the first answer without its secret.
        required: false
        schema:
          type: string
          maxLength: 255
          minLength: 1
      requestBody:
        content:
          application/octet-stream:
            schema:
              type: string
              format: binary
          text/csv:
            schema:
              type: string
        required: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ContactsReport'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/contacts/{id}:
    delete:
      tags:
      - Notices
      summary: Remove an entry from the directory
      operationId: delete_contact
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
          format: int64
      responses:
        '204':
          description: No Content
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/corrections:
    get:
      tags:
      - Corrections
      summary: List the corrections that wait for approval, newest first
      operationId: list_pending_corrections
      parameters:
      - name: limit
        in: query
        description: 'How many items to return: 100 by default.'
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: after
        in: query
        description: The `next` of the previous page.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Correction'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/corrections/{id}/approval:
    post:
      tags:
      - Corrections
      summary: Approve someone else's correction
      operationId: approve_correction
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
          format: int64
      - name: On-Behalf-Of
        in: header
        description: The user for whom a portal key acts. A portal key must send it, and no other may.
        required: false
        schema:
          type:
          - string
          - 'null'
      - name: Idempotency-Key
        in: header
        description: Repeating a request under the same key, within a week, gives the first answer without its secret.
        required: false
        schema:
          type: string
          maxLength: 255
          minLength: 1
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Correction'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/corrections/{id}/rejection:
    post:
      tags:
      - Corrections
      summary: Reject a correction that waits for approval, or withdraw one's own
      operationId: reject_correction
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
          format: int64
      - name: On-Behalf-Of
        in: header
        description: The user for whom a portal key acts. A portal key must send it, and no other may.
        required: false
        schema:
          type:
          - string
          - 'null'
      - name: Idempotency-Key
        in: header
        description: Repeating a request under the same key, within a week, gives the first answer without its secret.
        required: false
        schema:
          type: string
          maxLength: 255
          minLength: 1
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Rejection'
        required: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Correction'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/corrections/{id}/reversion:
    post:
      tags:
      - Corrections
      summary: Revert a correction
      description: The answer is the reversion, a correction of its own that may wait for approval.
      operationId: revert_correction
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
          format: int64
      - name: On-Behalf-Of
        in: header
        description: The user for whom a portal key acts. A portal key must send it, and no other may.
        required: false
        schema:
          type:
          - string
          - 'null'
      - name: Idempotency-Key
        in: header
        description: Repeating a request under the same key, within a week, gives the first answer without its secret.
        required: false
        schema:
          type: string
          maxLength: 255
          minLength: 1
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Reversion'
        required: true
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Correction'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/criteria:
    get:
      tags:
      - Search
      summary: List the names of saved criteria
      operationId: list_criteria
      parameters:
      - name: limit
        in: query
        description: 'How many items to return: 100 by default.'
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: after
        in: query
        description: The `next` of the previous page.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_String'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/criteria/{name}:
    get:
      tags:
      - Search
      summary: Show saved criteria
      operationId: get_criteria
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Criteria'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
    put:
      tags:
      - Search
      summary: Save criteria, such as a scheme's eligibility rules
      operationId: put_criteria
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Criteria'
        required: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Criteria'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/delivery-reports/{id}:
    get:
      tags:
      - Notices
      summary: Take a delivery report from Kannel
      operationId: take_delivery_report
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
          format: int64
      - name: signature
        in: query
        description: As the gateway was given it with the message. It is good for that message alone.
        required: true
        schema:
          type: string
      - name: status
        in: query
        description: 'Kannel''s code: 1 delivered, 2 failed, 8 submitted, 16 rejected.'
        required: true
        schema:
          type: integer
          format: int32
          minimum: 0
      responses:
        '204':
          description: No Content
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
      security: []
  /v1/exports/flags.csv:
    get:
      tags:
      - Exports
      summary: Download the flags, one row for each flagged value
      operationId: download_flags
      parameters:
      - name: place
        in: query
        description: Only farmers who live in the place with this code, at any level.
        required: false
        schema:
          type: string
      - name: field
        in: query
        description: Only farmers for whom this field is flagged.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            text/csv:
              schema:
                type: string
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/exports/golden.csv:
    get:
      tags:
      - Exports
      summary: Download the farmers' own golden values
      operationId: download_golden
      parameters:
      - name: place
        in: query
        description: Only farmers who live in the place with this code, at any level.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            text/csv:
              schema:
                type: string
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/exports/links.csv:
    get:
      tags:
      - Exports
      summary: Download which farmer each source record belongs to
      operationId: download_links
      parameters:
      - name: place
        in: query
        description: Only farmers who live in the place with this code, at any level.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            text/csv:
              schema:
                type: string
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/exports/plots.csv:
    get:
      tags:
      - Exports
      summary: Download the golden values of plots and seasons
      operationId: download_plots
      parameters:
      - name: place
        in: query
        description: Only farmers who live in the place with this code, at any level.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            text/csv:
              schema:
                type: string
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/farmers/{id}:
    get:
      tags:
      - Farmers
      summary: Show a farmer's golden record
      operationId: get_farmer
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/GoldenRecord'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/farmers/{id}/consents:
    get:
      tags:
      - Consent
      summary: List a farmer's consents, ended ones too, newest first
      operationId: list_consents
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      - name: limit
        in: query
        description: 'How many items to return: 100 by default.'
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: after
        in: query
        description: The `next` of the previous page.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Consent'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
    post:
      tags:
      - Consent
      summary: Record a farmer's consent
      description: The answer is their receipt.
      operationId: grant_consent
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      - name: Idempotency-Key
        in: header
        description: Repeating a request under the same key, within a week, gives the first answer without its secret.
        required: false
        schema:
          type: string
          maxLength: 255
          minLength: 1
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Grant'
        required: true
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Consent'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/farmers/{id}/corrections:
    get:
      tags:
      - Corrections
      summary: List who changed what for a farmer, when and why, newest first
      operationId: list_corrections
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      - name: limit
        in: query
        description: 'How many items to return: 100 by default.'
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: after
        in: query
        description: The `next` of the previous page.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Correction'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
    post:
      tags:
      - Corrections
      summary: Correct, confirm or remove a value
      description: A change to the served bank account, IFSC, Aadhaar or mobile number waits for a second person.
      operationId: correct_value
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      - name: On-Behalf-Of
        in: header
        description: The user for whom a portal key acts. A portal key must send it, and no other may.
        required: false
        schema:
          type:
          - string
          - 'null'
      - name: Idempotency-Key
        in: header
        description: Repeating a request under the same key, within a week, gives the first answer without its secret.
        required: false
        schema:
          type: string
          maxLength: 255
          minLength: 1
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewCorrection'
        required: true
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Correction'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/farmers/{id}/criteria/{name}:
    get:
      tags:
      - Search
      summary: Say whether a farmer meets saved criteria, or which fields to verify first
      operationId: check_eligibility
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      - name: name
        in: path
        required: true
        schema:
          type: string
      - name: year
        in: query
        description: In place of the criteria's crop year, or of the latest that is in real use.
        required: false
        schema:
          $ref: '#/components/schemas/CropYear'
      - name: season
        in: query
        description: In place of the criteria's season.
        required: false
        schema:
          $ref: '#/components/schemas/Season'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Eligibility'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/farmers/{id}/disclosures:
    get:
      tags:
      - Consent
      summary: List who has received a farmer's data, newest first
      operationId: list_disclosures
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      - name: limit
        in: query
        description: 'How many items to return: 100 by default.'
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: after
        in: query
        description: The `next` of the previous page.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Disclosure'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/farmers/{id}/fields/{field}:
    get:
      tags:
      - Farmers
      summary: 'Explain one value: every candidate, who said it, and why it scores as it does'
      operationId: explain_value
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      - name: field
        in: path
        required: true
        schema:
          type: string
      - name: plot
        in: query
        description: The plot's `id`, from the golden record.
        required: false
        schema:
          type: string
      - name: year
        in: query
        required: false
        schema:
          $ref: '#/components/schemas/CropYear'
      - name: season
        in: query
        required: false
        schema:
          $ref: '#/components/schemas/Season'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Explanation'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/farmers/{id}/merges:
    get:
      tags:
      - Linking
      summary: List the merges into and out of a farmer, newest first
      operationId: list_merges
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      - name: limit
        in: query
        description: 'How many items to return: 100 by default.'
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: after
        in: query
        description: The `next` of the previous page.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Merge'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/farmers/{id}/opt-out:
    put:
      tags:
      - Notices
      summary: Send a farmer no more notices
      operationId: opt_out
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '204':
          description: No Content
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
    delete:
      tags:
      - Notices
      summary: Let a farmer have notices again
      operationId: opt_in
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '204':
          description: No Content
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/farmers/{id}/plots:
    post:
      tags:
      - Corrections
      summary: Add a plot, or confirm that one is the farmer's
      description: The answer's `plot` is the id under which its values can then be given.
      operationId: add_plot
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      - name: On-Behalf-Of
        in: header
        description: The user for whom a portal key acts. A portal key must send it, and no other may.
        required: false
        schema:
          type:
          - string
          - 'null'
      - name: Idempotency-Key
        in: header
        description: Repeating a request under the same key, within a week, gives the first answer without its secret.
        required: false
        schema:
          type: string
          maxLength: 255
          minLength: 1
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewPlot'
        required: true
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Correction'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/farmers/{id}/plots/{plot}/removal:
    post:
      tags:
      - Corrections
      summary: Remove a plot that is not the farmer's
      operationId: remove_plot
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      - name: plot
        in: path
        required: true
        schema:
          type: string
      - name: On-Behalf-Of
        in: header
        description: The user for whom a portal key acts. A portal key must send it, and no other may.
        required: false
        schema:
          type:
          - string
          - 'null'
      - name: Idempotency-Key
        in: header
        description: Repeating a request under the same key, within a week, gives the first answer without its secret.
        required: false
        schema:
          type: string
          maxLength: 255
          minLength: 1
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PlotRemoval'
        required: true
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Correction'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/farmers/{id}/records:
    get:
      tags:
      - Farmers
      summary: List a farmer's source records as they were sent, with their earlier versions
      operationId: list_records
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      - name: limit
        in: query
        description: 'How many items to return: all by default.'
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: after
        in: query
        description: The `next` of the previous page.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_RecordVersion'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/farmers/{id}/splits:
    post:
      tags:
      - Linking
      summary: Give some of a farmer's records to a new farmer, and keep the two apart
      operationId: split_farmer
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      - name: Idempotency-Key
        in: header
        description: Repeating a request under the same key, within a week, gives the first answer without its secret.
        required: false
        schema:
          type: string
          maxLength: 255
          minLength: 1
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewSplit'
        required: true
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/NewFarmer'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/fields:
    get:
      tags:
      - Catalogue
      summary: List fields, by name
      operationId: list_fields
      parameters:
      - name: limit
        in: query
        description: 'How many items to return: 100 by default.'
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: after
        in: query
        description: The `next` of the previous page.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_ListedField'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/fields/{name}:
    get:
      tags:
      - Catalogue
      summary: Show a field
      operationId: get_field
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Field'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
    put:
      tags:
      - Catalogue
      summary: Create or replace a field
      description: Stored records are read by the new definition at once. A change that would misread them is refused.
      operationId: put_field
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Field'
        required: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Field'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/fields/{name}/threshold-preview:
    get:
      tags:
      - Surveys
      summary: Show what a threshold would flag and catch
      operationId: preview_threshold
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      - name: threshold
        in: query
        description: Taken to the nearest hundredth. By default, the field's own.
        required: false
        schema:
          type: number
          format: double
          maximum: 1
          minimum: 0
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ThresholdPreview'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/flags:
    get:
      tags:
      - Farmers
      summary: List farmers with doubtful or missing values, by place and then by id
      description: The list is empty until a run is published.
      operationId: list_flags
      parameters:
      - name: place
        in: query
        description: Only farmers who live in the place with this code, at any level.
        required: false
        schema:
          type: string
      - name: field
        in: query
        description: Only farmers for whom this field is flagged.
        required: false
        schema:
          type: string
      - name: limit
        in: query
        description: 'How many items to return: 100 by default.'
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: after
        in: query
        description: The `next` of the previous page.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Flagged'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/funnel:
    get:
      tags:
      - Notices
      summary: Count the farmers flagged, notified, reached and corrected, by month and place
      operationId: list_funnel
      parameters:
      - name: place
        in: query
        description: Only farmers who live in the place with this code.
        required: false
        schema:
          type: string
      - name: by
        in: query
        description: A row for each place of this level; by default, one for each month.
        required: false
        schema:
          type: string
          enum:
          - district
          - block
          - gram_panchayat
          - village
      - name: limit
        in: query
        description: 'How many items to return: all by default.'
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: after
        in: query
        description: The `next` of the previous page.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_FunnelRow'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/keys:
    get:
      tags:
      - Keys
      summary: List keys, newest first
      operationId: list_keys
      parameters:
      - name: limit
        in: query
        description: 'How many items to return: 100 by default.'
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: after
        in: query
        description: The `next` of the previous page.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Key'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
    post:
      tags:
      - Keys
      summary: Make an API key
      description: The answer is the only time that the key is shown.
      operationId: create_key
      parameters:
      - name: Idempotency-Key
        in: header
        description: Repeating a request under the same key, within a week, gives the first answer without its secret.
        required: false
        schema:
          type: string
          maxLength: 255
          minLength: 1
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewKey'
        required: true
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/IssuedKey'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/keys/{id}:
    delete:
      tags:
      - Keys
      summary: Revoke a key, from the next request on
      operationId: revoke_key
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
          format: int64
      responses:
        '204':
          description: No Content
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/keys/{id}/rotation:
    post:
      tags:
      - Keys
      summary: Replace a key with a new one of the same role, scope and expiry
      description: A partner's key that had the usual year gets a new year. A key that has expired cannot be rotated.
      operationId: rotate_key
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
          format: int64
      - name: Idempotency-Key
        in: header
        description: Repeating a request under the same key, within a week, gives the first answer without its secret.
        required: false
        schema:
          type: string
          maxLength: 255
          minLength: 1
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Rotation'
        required: true
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/IssuedKey'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/lineage:
    get:
      tags:
      - Runs
      summary: List the rulings on which sources copy which
      operationId: list_lineage
      parameters:
      - name: limit
        in: query
        description: 'How many items to return: all by default.'
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: after
        in: query
        description: The `next` of the previous page.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Lineage'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/lineage/{copier}/{original}:
    put:
      tags:
      - Runs
      summary: Declare or dismiss that one source copies another
      description: The next run follows the ruling, whatever the data suggests.
      operationId: put_lineage
      parameters:
      - name: copier
        in: path
        required: true
        schema:
          type: string
      - name: original
        in: path
        required: true
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Ruling'
        required: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Lineage'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
    delete:
      tags:
      - Runs
      summary: Withdraw a ruling, and leave the pair to the data
      operationId: delete_lineage
      parameters:
      - name: copier
        in: path
        required: true
        schema:
          type: string
      - name: original
        in: path
        required: true
        schema:
          type: string
      responses:
        '204':
          description: No Content
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/linking:
    get:
      tags:
      - Linking
      summary: Show whether the monthly pass is under way, and how many reviews wait
      operationId: get_linking
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/LinkingStatus'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/loads/{id}:
    get:
      tags:
      - Loads
      summary: Show a load's status and counts
      operationId: get_load
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
          format: int32
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Load'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/loads/{id}/problems.csv:
    get:
      tags:
      - Loads
      summary: Download a load's rejected rows and set-aside cells
      operationId: download_problems
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
          format: int32
      responses:
        '200':
          description: OK
          content:
            text/csv:
              schema:
                type: string
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/loads/{id}/rollback:
    post:
      tags:
      - Loads
      summary: Roll a load back
      description: Refused if a later load has sent any of the same records; roll that one back first.
      operationId: roll_back_load
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
          format: int32
      - name: Idempotency-Key
        in: header
        description: Repeating a request under the same key, within a week, gives the first answer without its secret.
        required: false
        schema:
          type: string
          maxLength: 255
          minLength: 1
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Load'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/lookups:
    post:
      tags:
      - Farmers
      summary: Find farmers by mobile number, Aadhaar number, a source's record id, or name and village
      description: Lists everyone for whom any source gives the number, since families share phones.
      operationId: look_up
      parameters:
      - name: limit
        in: query
        description: 'How many items to return: all by default.'
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: after
        in: query
        description: The `next` of the previous page.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Lookup'
        required: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_GoldenRecord'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/mapping-suggestions:
    post:
      tags:
      - Loads
      summary: Suggest a mapping from a sample file
      description: Takes any format that a load does, reads its first 300 rows, and stores nothing.
      operationId: suggest_mapping
      parameters:
      - name: sheet
        in: query
        description: The sheet of a workbook.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/octet-stream:
            schema:
              type: string
              format: binary
          text/csv:
            schema:
              type: string
        required: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Suggestion'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/matches:
    post:
      tags:
      - Linking
      summary: Ask whether a person is already registered
      description: Takes values by the names of identifying fields, and stores none of them.
      operationId: find_matches
      parameters:
      - name: limit
        in: query
        description: 'How many items to return: all by default.'
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: after
        in: query
        description: The `next` of the previous page.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties:
                type: string
              propertyNames:
                type: string
        required: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Match'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/merges:
    post:
      tags:
      - Linking
      summary: Merge two farmers
      operationId: merge_farmers
      parameters:
      - name: Idempotency-Key
        in: header
        description: Repeating a request under the same key, within a week, gives the first answer without its secret.
        required: false
        schema:
          type: string
          maxLength: 255
          minLength: 1
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewMerge'
        required: true
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Merge'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/merges/{id}:
    delete:
      tags:
      - Linking
      summary: Undo a merge, and keep the two apart
      operationId: undo_merge
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
          format: int64
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Merge'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/offices:
    get:
      tags:
      - Reports
      summary: List each office's latest tone beside its data's confidence, the most adverse first
      operationId: list_offices
      parameters:
      - name: limit
        in: query
        description: 'How many items to return: all by default.'
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: after
        in: query
        description: The `next` of the previous page.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Office'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/outbox:
    get:
      tags:
      - Notices
      summary: Show how many notices wait, and why if the gateway is taking none
      operationId: get_outbox
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OutboxStatus'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/outcomes/{name}/plan:
    put:
      tags:
      - Villages
      summary: Say which columns of a table of villages predict an outcome
      description: A changed plan needs its table sent again.
      operationId: put_village_plan
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RankingPlan'
        required: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RankingPlan'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/outcomes/{name}/villages:
    put:
      tags:
      - Villages
      summary: Replace an outcome's table of villages
      operationId: load_village_table
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      - name: decimals
        in: query
        description: '`comma` for a table that writes 1,5 for one and a half.'
        required: false
        schema:
          type: string
          enum:
          - usual
          - point
          - comma
      requestBody:
        content:
          application/octet-stream:
            schema:
              type: string
              format: binary
          text/csv:
            schema:
              type: string
        required: true
      responses:
        '204':
          description: No Content
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/outreach:
    get:
      tags:
      - Notices
      summary: Show the settings for notices
      operationId: get_outreach_settings
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OutreachSettings'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
    put:
      tags:
      - Notices
      summary: Change the settings for notices
      description: Those that the body leaves out stay as they are.
      operationId: put_outreach_settings
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/OutreachSettings'
        required: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OutreachSettings'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/partners:
    get:
      tags:
      - Partners
      summary: List partners, newest first
      operationId: list_partners
      parameters:
      - name: limit
        in: query
        description: 'How many items to return: 100 by default.'
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: after
        in: query
        description: The `next` of the previous page.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Partner'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
    post:
      tags:
      - Partners
      summary: Record a partner's application
      operationId: create_partner
      parameters:
      - name: Idempotency-Key
        in: header
        description: Repeating a request under the same key, within a week, gives the first answer without its secret.
        required: false
        schema:
          type: string
          maxLength: 255
          minLength: 1
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewPartner'
        required: true
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Partner'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/partners/{id}/approval:
    post:
      tags:
      - Partners
      summary: Approve a partner, or lift its suspension
      operationId: approve_partner
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
          format: int64
      - name: Idempotency-Key
        in: header
        description: Repeating a request under the same key, within a week, gives the first answer without its secret.
        required: false
        schema:
          type: string
          maxLength: 255
          minLength: 1
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Partner'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/partners/{id}/refusal:
    post:
      tags:
      - Partners
      summary: Refuse a partner
      operationId: refuse_partner
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
          format: int64
      - name: Idempotency-Key
        in: header
        description: Repeating a request under the same key, within a week, gives the first answer without its secret.
        required: false
        schema:
          type: string
          maxLength: 255
          minLength: 1
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Partner'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/partners/{id}/suspension:
    post:
      tags:
      - Partners
      summary: Suspend a partner, from its next request on
      operationId: suspend_partner
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
          format: int64
      - name: Idempotency-Key
        in: header
        description: Repeating a request under the same key, within a week, gives the first answer without its secret.
        required: false
        schema:
          type: string
          maxLength: 255
          minLength: 1
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Partner'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/places:
    get:
      tags:
      - Catalogue
      summary: List places, by code
      operationId: list_places
      parameters:
      - name: parent
        in: query
        description: Only the places directly inside the one with this code.
        required: false
        schema:
          type: string
      - name: limit
        in: query
        description: 'How many items to return: 100 by default.'
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: after
        in: query
        description: The `next` of the previous page.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Place'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
    post:
      tags:
      - Catalogue
      summary: Add or update places
      description: |-
        Takes a table with the columns `code`, `level`, `name`, `parent` and optionally `local_name`,
        or a file of the Local Government Directory.
      operationId: load_places
      parameters:
      - name: Idempotency-Key
        in: header
        description: Repeating a request under the same key, within a week, gives the first answer without its secret.
        required: false
        schema:
          type: string
          maxLength: 255
          minLength: 1
      requestBody:
        content:
          application/octet-stream:
            schema:
              type: string
              format: binary
          text/csv:
            schema:
              type: string
        required: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PlacesReport'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/rankings:
    get:
      tags:
      - Villages
      summary: List rankings, newest first
      operationId: list_rankings
      parameters:
      - name: limit
        in: query
        description: 'How many items to return: 100 by default.'
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: after
        in: query
        description: The `next` of the previous page.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Ranking'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
    post:
      tags:
      - Villages
      summary: Ask where some visits will find the most
      description: It is queued; poll it until its status is `published` or `failed`.
      operationId: request_ranking
      parameters:
      - name: Idempotency-Key
        in: header
        description: Repeating a request under the same key, within a week, gives the first answer without its secret.
        required: false
        schema:
          type: string
          maxLength: 255
          minLength: 1
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewRanking'
        required: true
      responses:
        '202':
          description: Accepted
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Ranking'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/rankings/{id}:
    get:
      tags:
      - Villages
      summary: Show a ranking's villages, its backtest, and what has been found since
      operationId: get_ranking
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
          format: int64
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Ranking'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/rankings/{id}/villages.csv:
    get:
      tags:
      - Villages
      summary: Download a ranking's villages
      operationId: download_itinerary
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
          format: int64
      responses:
        '200':
          description: OK
          content:
            text/csv:
              schema:
                type: string
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/reports:
    get:
      tags:
      - Reports
      summary: List reports, newest first
      operationId: list_reports
      parameters:
      - name: limit
        in: query
        description: 'How many items to return: 100 by default.'
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: after
        in: query
        description: The `next` of the previous page.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_InspectionReport'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
    post:
      tags:
      - Reports
      summary: Upload an inspection or audit report, and score its tone
      description: Takes UTF-8 text, docx or a PDF that holds text, of up to 32 MiB.
      operationId: add_report
      parameters:
      - name: office
        in: query
        description: The office that was inspected.
        required: true
        schema:
          type: string
      - name: place
        in: query
        description: The code of the place that it serves, or stands in.
        required: true
        schema:
          type: string
      - name: date
        in: query
        required: true
        schema:
          type: string
          format: date
      - name: source
        in: query
        description: 'For a source department: its source.'
        required: false
        schema:
          type: string
      - name: Idempotency-Key
        in: header
        description: Repeating a request under the same key, within a week, gives the first answer without its secret.
        required: false
        schema:
          type: string
          maxLength: 255
          minLength: 1
      requestBody:
        content:
          application/octet-stream:
            schema:
              type: string
              format: binary
          text/plain:
            schema:
              type: string
        required: true
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InspectionReport'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/reports/{id}:
    get:
      tags:
      - Reports
      summary: Show a report, sentence by sentence, with the expressions in each
      operationId: get_report
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
          format: int64
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ScoredReport'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
    delete:
      tags:
      - Reports
      summary: Delete a report
      operationId: delete_report
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
          format: int64
      responses:
        '204':
          description: No Content
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/reviews:
    get:
      tags:
      - Linking
      summary: List the pairs of farmers who may be one person, newest first
      operationId: list_reviews
      parameters:
      - name: limit
        in: query
        description: 'How many items to return: 100 by default.'
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: after
        in: query
        description: The `next` of the previous page.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Review'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/reviews/{id}/decision:
    post:
      tags:
      - Linking
      summary: Merge a review's two farmers, or keep them apart for good
      operationId: decide_review
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
          format: int64
      - name: Idempotency-Key
        in: header
        description: Repeating a request under the same key, within a week, gives the first answer without its secret.
        required: false
        schema:
          type: string
          maxLength: 255
          minLength: 1
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewDecision'
        required: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Review'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/runs:
    get:
      tags:
      - Runs
      summary: List runs, newest first
      operationId: list_runs
      parameters:
      - name: limit
        in: query
        description: 'How many items to return: 100 by default.'
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: after
        in: query
        description: The `next` of the previous page.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Run'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
    post:
      tags:
      - Runs
      summary: Start a run
      description: It is queued; poll it until its status is `published` or `failed`.
      operationId: request_run
      parameters:
      - name: Idempotency-Key
        in: header
        description: Repeating a request under the same key, within a week, gives the first answer without its secret.
        required: false
        schema:
          type: string
          maxLength: 255
          minLength: 1
      requestBody:
        content:
          application/json:
            schema:
              oneOf:
              - $ref: '#/components/schemas/NewRun'
              - type: 'null'
      responses:
        '202':
          description: Accepted
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Run'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/runs/{id}:
    get:
      tags:
      - Runs
      summary: Show a run's progress and, once it is published, its report
      operationId: get_run
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
          format: int64
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Run'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/runs/{id}/republication:
    post:
      tags:
      - Runs
      summary: Publish an earlier run's model again
      description: Queues a new run that scores today's records with it.
      operationId: republish_run
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
          format: int64
      - name: Idempotency-Key
        in: header
        description: Repeating a request under the same key, within a week, gives the first answer without its secret.
        required: false
        schema:
          type: string
          maxLength: 255
          minLength: 1
      responses:
        '202':
          description: Accepted
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Run'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/searches:
    post:
      tags:
      - Search
      summary: Find farmers by place and by their values
      description: A page looks at up to 30,000 farmers, so it can be short or empty and still have a `next`.
      operationId: search_farmers
      parameters:
      - name: limit
        in: query
        description: 'How many items to return: 100 by default.'
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: after
        in: query
        description: The `next` of the previous page.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Search'
        required: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SearchPage'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/settings:
    get:
      tags:
      - Catalogue
      summary: Show the settings
      operationId: get_settings
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Settings'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
    put:
      tags:
      - Catalogue
      summary: Change settings
      description: Those that the body leaves out stay as they are.
      operationId: put_settings
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Settings'
        required: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Settings'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/shared/agreement:
    get:
      tags:
      - Shared
      summary: Show the agreement that this key belongs to
      operationId: get_own_agreement
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Agreement'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/shared/changes:
    get:
      tags:
      - Shared
      summary: List changes and withdrawals since a cursor
      operationId: list_shared_changes
      parameters:
      - name: limit
        in: query
        description: 'How many items to return: 100 by default.'
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: after
        in: query
        description: The `next` of the previous page.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Feed'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/shared/export.csv:
    get:
      tags:
      - Shared
      summary: Download everything that is shared
      operationId: download_shared
      responses:
        '200':
          description: OK
          content:
            text/csv:
              schema:
                type: string
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/shared/farmers:
    get:
      tags:
      - Shared
      summary: List the farmers who have consented, by id
      description: With a filter, a page can be short or empty and still have a `next`.
      operationId: list_shared_farmers
      parameters:
      - name: place
        in: query
        description: Only farmers whose shared `village` lies in the place with this code.
        required: false
        schema:
          type: string
      - name: field
        in: query
        description: 'With `value`: only farmers whose shared value of this field is that.'
        required: false
        schema:
          type: string
      - name: value
        in: query
        required: false
        schema:
          type: string
      - name: year
        in: query
        description: 'For a season''s field: the crop year. By default, the latest that is in real use.'
        required: false
        schema:
          $ref: '#/components/schemas/CropYear'
      - name: season
        in: query
        description: For a season's field. By default, any season of that year.
        required: false
        schema:
          $ref: '#/components/schemas/Season'
      - name: limit
        in: query
        description: 'How many items to return: 100 by default.'
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: after
        in: query
        description: The `next` of the previous page.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SharedPage'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/shared/farmers/{id}:
    get:
      tags:
      - Shared
      summary: Show what a farmer has consented to share
      operationId: get_shared_farmer
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SharedRecord'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/shared/totals:
    get:
      tags:
      - Shared
      summary: Total the consenting farmers by block, season and crop
      description: Groups of under ten are hidden, and the rest are blurred and rounded to five.
      operationId: list_shared_totals
      parameters:
      - name: by
        in: query
        description: The season's category field to group by; `crop` by default.
        required: false
        schema:
          type: string
      - name: sum
        in: query
        description: The season's or plot's number field to add up; `sown_area` by default.
        required: false
        schema:
          type: string
      - name: limit
        in: query
        description: 'How many items to return: all by default.'
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: after
        in: query
        description: The `next` of the previous page.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Total'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/sources:
    get:
      tags:
      - Catalogue
      summary: List sources, by name
      operationId: list_sources
      parameters:
      - name: limit
        in: query
        description: 'How many items to return: 100 by default.'
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: after
        in: query
        description: The `next` of the previous page.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_ListedSource'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/sources/{name}:
    get:
      tags:
      - Catalogue
      summary: Show a source's mapping
      operationId: get_source
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Source'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
    put:
      tags:
      - Catalogue
      summary: Create or replace a source
      description: Its stored records are read by the new mapping at once. A newly mapped column needs a new upload.
      operationId: put_source
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Source'
        required: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Source'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/sources/{name}/loads:
    get:
      tags:
      - Loads
      summary: List a source's loads, newest first
      operationId: list_loads
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      - name: limit
        in: query
        description: 'How many items to return: 100 by default.'
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: after
        in: query
        description: The `next` of the previous page.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Load'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/sources/{name}/records:
    post:
      tags:
      - Loads
      summary: Load a source's records
      description: |-
        Takes one record or a whole export, gzipped or not, and answers once it is durable. A load is
        all or nothing, and sending it again changes nothing. In JSON, send one record, or `{"records": [...]}`.
        Plain bytes are read as CSV.
      operationId: load_records
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      - name: dry_run
        in: query
        description: Report what would happen, and change nothing.
        required: false
        schema:
          type: boolean
      - name: snapshot
        in: query
        description: 'The file holds all of the source''s records: retire those that it lacks.'
        required: false
        schema:
          type: boolean
      - name: confirm
        in: query
        description: Lets a snapshot retire an unusual share of the records.
        required: false
        schema:
          type: boolean
      - name: as_of
        in: query
        description: The export's date, for a source whose rows have none. An export older than the last is refused.
        required: false
        schema:
          type: string
          format: date
      - name: allow_missing
        in: query
        description: Read a mapped column that the file lacks as blank.
        required: false
        schema:
          type: boolean
      - name: dates
        in: query
        required: false
        schema:
          type: string
          enum:
          - day-first
          - month-first
      - name: decimals
        in: query
        required: false
        schema:
          type: string
          enum:
          - usual
          - point
          - comma
      - name: sheet
        in: query
        description: The sheet of a workbook; by default, the one that has the source's columns.
        required: false
        schema:
          type: string
      - name: Idempotency-Key
        in: header
        description: Repeating a request under the same key, within a week, gives the first answer without its secret.
        required: false
        schema:
          type: string
          maxLength: 255
          minLength: 1
      requestBody:
        content:
          application/json:
            schema:
              type: object
          application/octet-stream:
            schema:
              type: string
              format: binary
          application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
            schema:
              type: string
              format: binary
          application/x-ndjson:
            schema:
              type: string
          text/csv:
            schema:
              type: string
        required: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Load'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/sources/{name}/suspects.csv:
    get:
      tags:
      - Exports
      summary: Download the values that a source probably has wrong, to send back to its department
      description: |-
        The likelier value is withheld for sensitive fields. It comes from other departments, so a
        source's own key cannot fetch this.
      operationId: download_suspects
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            text/csv:
              schema:
                type: string
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/sources/{name}/trust:
    get:
      tags:
      - Runs
      summary: Show a source's trust per field, run by run
      operationId: list_trust
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      - name: limit
        in: query
        description: 'How many items to return: 100 by default.'
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: after
        in: query
        description: The `next` of the previous page.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_SourceTrust'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/sources/{name}/unknown-spellings:
    get:
      tags:
      - Loads
      summary: List the stored spellings that the mapping does not know, commonest first
      operationId: list_unknown_spellings
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      - name: limit
        in: query
        description: 'How many items to return: all by default.'
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: after
        in: query
        description: The `next` of the previous page.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_UnknownSpelling'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/surveys:
    get:
      tags:
      - Surveys
      summary: List surveys, newest first
      operationId: list_surveys
      parameters:
      - name: limit
        in: query
        description: 'How many items to return: 100 by default.'
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: after
        in: query
        description: The `next` of the previous page.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Survey'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
    post:
      tags:
      - Surveys
      summary: Draw a phone survey, stratified by district and confidence
      operationId: draw_survey
      parameters:
      - name: Idempotency-Key
        in: header
        description: Repeating a request under the same key, within a week, gives the first answer without its secret.
        required: false
        schema:
          type: string
          maxLength: 255
          minLength: 1
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewSurvey'
        required: true
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Survey'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/surveys/{id}:
    get:
      tags:
      - Surveys
      summary: Show a survey's progress
      operationId: get_survey
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
          format: int64
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Survey'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/surveys/{id}/answers:
    post:
      tags:
      - Surveys
      summary: Send back all or part of the call sheet
      description: |-
        `correct` is yes, no or not reached; after a no, `true_value` may give the right value.
        Answers become corrections, and wait for approval as any other would.
      operationId: record_answers
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
          format: int64
      - name: Idempotency-Key
        in: header
        description: Repeating a request under the same key, within a week, gives the first answer without its secret.
        required: false
        schema:
          type: string
          maxLength: 255
          minLength: 1
      requestBody:
        content:
          application/octet-stream:
            schema:
              type: string
              format: binary
          text/csv:
            schema:
              type: string
        required: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AnswersReport'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/surveys/{id}/report:
    get:
      tags:
      - Surveys
      summary: Show how the confidences compare with the answers
      operationId: get_survey_report
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
          format: int64
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SurveyReport'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/surveys/{id}/sheet.csv:
    get:
      tags:
      - Surveys
      summary: Download the call sheet for the caller's area
      operationId: download_sheet
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
          format: int64
      responses:
        '200':
          description: OK
          content:
            text/csv:
              schema:
                type: string
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/tone:
    get:
      tags:
      - Reports
      summary: Show the classifier's accuracy beside the list's, and the expressions that mislead most
      operationId: get_assessment
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ToneAssessment'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/tone/expressions:
    get:
      tags:
      - Reports
      summary: Download the list of expressions
      operationId: download_expressions
      responses:
        '200':
          description: OK
          content:
            text/csv:
              schema:
                type: string
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
    put:
      tags:
      - Reports
      summary: Replace the list of expressions
      description: Takes a table with the columns `expression` and `weight`. Every report is then scored again.
      operationId: put_expressions
      requestBody:
        content:
          application/octet-stream:
            schema:
              type: string
              format: binary
          text/csv:
            schema:
              type: string
        required: true
      responses:
        '204':
          description: No Content
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
    delete:
      tags:
      - Reports
      summary: Go back to the shipped list of expressions
      operationId: restore_expressions
      responses:
        '204':
          description: No Content
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/tone/labels:
    put:
      tags:
      - Reports
      summary: Label sentences, by id
      description: The classifier is then trained again.
      operationId: put_labels
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties:
                $ref: '#/components/schemas/ToneLabel'
              propertyNames:
                type: string
        required: true
      responses:
        '204':
          description: No Content
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/tone/sentences:
    get:
      tags:
      - Reports
      summary: List the drawn sentences that have no label yet
      operationId: list_sentences
      parameters:
      - name: limit
        in: query
        description: 'How many items to return: 100 by default.'
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: after
        in: query
        description: The `next` of the previous page.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_SentenceToLabel'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
    post:
      tags:
      - Reports
      summary: Draw a random sample of sentences to label
      operationId: draw_sentences
      parameters:
      - name: Idempotency-Key
        in: header
        description: Repeating a request under the same key, within a week, gives the first answer without its secret.
        required: false
        schema:
          type: string
          maxLength: 255
          minLength: 1
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SentenceDraw'
        required: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SentenceDraw'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/totals:
    get:
      tags:
      - Search
      summary: Total farmers and acres by block, season and crop
      operationId: list_totals
      parameters:
      - name: place
        in: query
        description: Only farmers who live in the place with this code.
        required: false
        schema:
          type: string
      - name: by
        in: query
        description: The season's category field to group by; `crop` by default.
        required: false
        schema:
          type: string
      - name: sum
        in: query
        description: The season's or plot's number field to add up; `sown_area` by default.
        required: false
        schema:
          type: string
      - name: limit
        in: query
        description: 'How many items to return: all by default.'
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: after
        in: query
        description: The `next` of the previous page.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Total'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/users:
    get:
      tags:
      - Keys
      summary: List accounts, by username
      operationId: list_users
      parameters:
      - name: limit
        in: query
        description: 'How many items to return: 100 by default.'
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: after
        in: query
        description: The `next` of the previous page.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_User'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
    post:
      tags:
      - Keys
      summary: Make an account for the console
      description: The answer is the only time that its first password is shown.
      operationId: create_user
      parameters:
      - name: Idempotency-Key
        in: header
        description: Repeating a request under the same key, within a week, gives the first answer without its secret.
        required: false
        schema:
          type: string
          maxLength: 255
          minLength: 1
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewUser'
        required: true
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/IssuedUser'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/users/{id}:
    delete:
      tags:
      - Keys
      summary: Disable an account, from its next request on
      operationId: disable_user
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
          format: int64
      responses:
        '204':
          description: No Content
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/users/{id}/password-reset:
    post:
      tags:
      - Keys
      summary: Give an account a new first password, and enable it
      operationId: reset_password
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
          format: int64
      - name: Idempotency-Key
        in: header
        description: Repeating a request under the same key, within a week, gives the first answer without its secret.
        required: false
        schema:
          type: string
          maxLength: 255
          minLength: 1
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/IssuedUser'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/visits:
    post:
      tags:
      - Villages
      summary: Record what a visit found
      operationId: record_visit
      parameters:
      - name: Idempotency-Key
        in: header
        description: Repeating a request under the same key, within a week, gives the first answer without its secret.
        required: false
        schema:
          type: string
          maxLength: 255
          minLength: 1
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/VillageVisit'
        required: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/VillageVisit'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/withdrawals:
    post:
      tags:
      - Consent
      summary: Withdraw up to 5,000 consents, all or none
      operationId: withdraw_consents
      parameters:
      - name: Idempotency-Key
        in: header
        description: Repeating a request under the same key, within a week, gives the first answer without its secret.
        required: false
        schema:
          type: string
          maxLength: 255
          minLength: 1
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Withdrawals'
        required: true
      responses:
        '204':
          description: No Content
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
  /v1/worklist:
    get:
      tags:
      - Notices
      summary: List the farmers whom an extension worker should visit, by village
      operationId: list_errands
      parameters:
      - name: place
        in: query
        description: A place's code, at any level; by default, the caller's whole area.
        required: false
        schema:
          type: string
      - name: uncovered
        in: query
        description: 'Only farmers whom no worker covers: the block''s own list.'
        required: false
        schema:
          type: boolean
      - name: limit
        in: query
        description: 'How many items to return: 100 by default.'
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: after
        in: query
        description: The `next` of the previous page.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Errand'
        default:
          description: What went wrong
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
components:
  schemas:
    Agreement:
      allOf:
      - $ref: '#/components/schemas/Terms'
      - type: object
        required:
        - id
        - partner_name
        - partner_status
        properties:
          ended_at:
            type:
            - string
            - 'null'
            format: date-time
          id:
            type: integer
            format: int64
          partner_name:
            type: string
          partner_status:
            $ref: '#/components/schemas/Standing'
    AnswersReport:
      type: object
      required:
      - accepted
      - rejected
      - problems
      properties:
        accepted:
          type: integer
          format: int64
          description: Rows with an answer. Rows left blank count as neither, and can be sent later.
          minimum: 0
        problems:
          type: array
          items:
            $ref: '#/components/schemas/Problem'
          description: The first thousand.
        rejected:
          type: integer
          format: int64
          minimum: 0
    AuditEntry:
      type: object
      required:
      - id
      - at
      - actor
      - action
      properties:
        action:
          type: string
          description: |-
            For a request that may change something: `request` before it starts, and then `done`, `refused`,
            `failed` or `cut off`.
        actor:
          type: string
        at:
          type: string
          format: date-time
        detail:
          type:
          - string
          - 'null'
        farmer:
          type:
          - string
          - 'null'
          description: Null for a download, and for whatever concerns no one farmer.
        id:
          type: integer
          format: int64
    BoundariesReport:
      type: object
      required:
      - property
      - loaded
      - unmatched
      properties:
        loaded:
          type: integer
          minimum: 0
        property:
          type: string
          description: The property that named the places.
        unmatched:
          type: integer
          description: Features that name no known place, or are not polygons.
          minimum: 0
    CalibrationReport:
      type: object
      description: How a field's confidences fared against verified answers that they were not fitted to.
      required:
      - answers
      - loss_before
      - loss_after
      - adjusted
      properties:
        adjusted:
          type: boolean
          description: False when the answers showed no clear need to adjust.
        answers:
          type: integer
          minimum: 0
        loss_after:
          type: number
          format: double
        loss_before:
          type: number
          format: double
          description: Mean negative log-probability of the answers, without and with the adjustment.
    Campaign:
      allOf:
      - $ref: '#/components/schemas/CampaignLimits'
      - $ref: '#/components/schemas/FunnelCounts'
      - type: object
        required:
        - id
        - run
        - status
        - drafted_at
        - districts
        properties:
          districts:
            type: array
            items:
              $ref: '#/components/schemas/CampaignDistrict'
          drafted_at:
            type: string
            format: date-time
          id:
            type: integer
            format: int32
          run:
            type: integer
            format: int64
          status:
            $ref: '#/components/schemas/CampaignStatus'
    CampaignDistrict:
      allOf:
      - $ref: '#/components/schemas/FunnelCounts'
      - type: object
        required:
        - released
        properties:
          place:
            type:
            - string
            - 'null'
            description: Null for farmers whose village is unknown.
          released:
            type: boolean
    CampaignLimits:
      type: object
      properties:
        budget:
          type:
          - number
          - 'null'
          format: double
          description: The most to spend on farmers' SMS, in rupees. Notices through extension workers cost nothing.
        most_notices:
          type:
          - integer
          - 'null'
          format: int32
          description: The most farmers to tell, by either channel.
          minimum: 0
    CampaignStatus:
      type: string
      enum:
      - draft
      - released
      - paused
      - replaced
    Candidate:
      type: object
      required:
      - value
      - confidence
      - score
      - prior
      - calibration
      - claims
      - contributions
      properties:
        calibration:
          type: number
          format: double
          description: The adjustment that phone surveys call for.
        claims:
          type: array
          items:
            $ref: '#/components/schemas/Statement'
          description: Who gives this value.
        confidence:
          $ref: '#/components/schemas/Confidence'
        contributions:
          type: array
          items:
            $ref: '#/components/schemas/Contribution'
          description: What each source adds to the score, or takes from it.
        prior:
          type: number
          format: double
          description: 'The part that no single source accounts for: mainly how common the value is.'
        score:
          type: number
          format: double
          description: The sum of `prior`, `calibration` and every contribution's `amount`.
        value:
          $ref: '#/components/schemas/Served'
    Caught:
      type: object
      description: What a threshold would have done to the values that the latest survey of a field checked.
      required:
      - survey
      - answers
      - share_flagged
      properties:
        answers:
          type: integer
          minimum: 0
        share_flagged:
          type: number
          format: double
        share_of_mistakes_caught:
          type:
          - number
          - 'null'
          format: double
          description: Null if no value was wrong.
        survey:
          type: integer
          format: int64
    Change:
      type: object
      required:
      - farmer
      - withdrawn
      properties:
        farmer:
          type: string
        record:
          oneOf:
          - $ref: '#/components/schemas/SharedRecord'
            description: Replaces what you hold.
          - type: 'null'
        withdrawn:
          type: boolean
          description: If so, delete what you hold of this farmer.
    Column:
      type: object
      required:
      - field
      properties:
        codes:
          type: object
          description: The source's own codes, each with the value that it stands for.
          additionalProperties:
            type: string
          propertyNames:
            type: string
        field:
          type: string
        season:
          oneOf:
          - $ref: '#/components/schemas/Season'
            description: For a column that is about one season only, such as `Kharif crop`.
          - type: 'null'
        unit:
          type:
          - string
          - 'null'
          description: The unit of numbers written without one; by default, the field's.
        within:
          type: array
          items:
            type: string
          description: |-
            For a place given by name: columns that name the places around it. By default, those mapped
            to place fields of a higher `level`.
        year:
          oneOf:
          - $ref: '#/components/schemas/CropYear'
            description: For a column that is about one year only, such as `Crop 2026-27`.
          - type: 'null'
      additionalProperties: false
    Comparison:
      type: object
      description: How the run's model differs from TruthFinder with Odisha's settings, on the fitted sample.
      required:
      - values
      - different_winner
      - flagged_only_here
      - flagged_only_by_truthfinder
      properties:
        different_winner:
          type: integer
          format: int64
          minimum: 0
        flagged_only_by_truthfinder:
          type: integer
          format: int64
          minimum: 0
        flagged_only_here:
          type: integer
          format: int64
          minimum: 0
        values:
          type: integer
          format: int64
          minimum: 0
    Confidence:
      type: number
      format: double
      description: A probability to four decimal places. Flags are decided on this, so they agree with what is shown.
      example: 0.9731
    Consent:
      allOf:
      - $ref: '#/components/schemas/Shown'
      - type: object
        required:
        - id
        - farmer
        - agreement
        - fields
        - valid_until
        - evidence
        - granted_at
        - recorded_by
        - suspended
        properties:
          agreement:
            type: integer
            format: int64
          ended_at:
            type:
            - string
            - 'null'
            format: date-time
            description: When it was withdrawn, or ended because records moved to or from the farmer.
          ended_by:
            type:
            - string
            - 'null'
          evidence:
            type: string
          farmer:
            type: string
          fields:
            type: array
            items:
              type: string
          granted_at:
            type: string
            format: date-time
          id:
            type: integer
            format: int64
          recorded_by:
            type: string
          suspended:
            type: boolean
            description: Whether it was a merge that ended it. Undoing the merge may bring it back, unless it is withdrawn.
          valid_until:
            type: string
            format: date-time
      description: This is also the farmer's receipt.
    Contact:
      type: object
      required:
      - id
      - role
      - place
      - name
      properties:
        id:
          type: integer
          format: int64
        mobile:
          type:
          - string
          - 'null'
          description: A worker without one has a worklist, but gets no digest.
        name:
          type: string
        place:
          type: string
          description: The code of the place that it serves.
        role:
          type: string
          description: '`extension_worker` or `kendra`.'
    ContactsReport:
      type: object
      required:
      - loaded
      - replaced
      properties:
        loaded:
          type: integer
          format: int64
        replaced:
          type: integer
          format: int64
          description: Earlier entries for the same roles and places.
    Contribution:
      type: object
      required:
      - source
      - agrees
      - amount
      - discounted
      properties:
        agrees:
          type: boolean
          description: Whether the source gives this candidate, or another.
        amount:
          type: number
          format: double
        copied_from:
          type:
          - string
          - 'null'
        discounted:
          type: number
          format: double
          description: What the source would have added on top, had it not repeated `copied_from`.
        source:
          type: string
    Copying:
      type: object
      description: A source that is taken to copy another, with the evidence.
      required:
      - copier
      - original
      - declared
      - rate
      - compared
      - shared_mistakes
      - expected_by_chance
      properties:
        compared:
          type: integer
          format: int64
          description: Sampled points at which the original gave a rare value and the copier also spoke.
          minimum: 0
        copier:
          type: string
          description: Unless it was declared, the source with fewer records is taken to be the copier.
        declared:
          type: boolean
          description: Whether an admin declared the pair.
        expected_by_chance:
          type: integer
          format: int64
          description: How many such repeats two independent sources would have.
          minimum: 0
        original:
          type: string
        rate:
          type: number
          format: double
          description: The share of the copier's values that are copies, where both sources have one.
        shared_mistakes:
          type: integer
          format: int64
          description: How many of those values were probably wrong, and repeated by the copier.
          minimum: 0
    Correction:
      allOf:
      - $ref: '#/components/schemas/Locator'
      - type: object
        required:
        - id
        - farmer
        - field
        - action
        - status
        - evidence
        - made_at
        - made_by
        properties:
          action:
            $ref: '#/components/schemas/CorrectionAction'
          after:
            oneOf:
            - $ref: '#/components/schemas/Served'
            - type: 'null'
          before:
            oneOf:
            - $ref: '#/components/schemas/Served'
              description: The value that was served before, and the one served by this change. Secret numbers are masked.
            - type: 'null'
          decided_at:
            type:
            - string
            - 'null'
            format: date-time
            description: When, and by whom, it was approved or rejected.
          decided_by:
            type:
            - string
            - 'null'
          evidence:
            type: string
          farmer:
            type: string
          field:
            type: string
          id:
            type: integer
            format: int64
          made_at:
            type: string
            format: date-time
          made_by:
            type: string
          reason:
            type:
            - string
            - 'null'
            description: Why it was rejected, has lapsed, or waits for approval again.
          reverts:
            type:
            - integer
            - 'null'
            format: int64
            description: 'For a reversion: the correction that it takes back.'
          status:
            $ref: '#/components/schemas/CorrectionStatus'
    CorrectionAction:
      type: string
      enum:
      - correct
      - confirm
      - remove
      - deny
      - revert
    CorrectionStatus:
      type: string
      enum:
      - pending
      - applied
      - rejected
      - reverted
      - lapsed
    Criteria:
      type: object
      description: |-
        A farmer meets them by meeting every rule. The rules on plots and seasons must all hold on one of the
        farmer's plots, in one season.
      required:
      - rules
      properties:
        rules:
          type: array
          items:
            $ref: '#/components/schemas/Rule'
        season:
          oneOf:
          - $ref: '#/components/schemas/Season'
            description: By default, any season of that year.
          - type: 'null'
        year:
          oneOf:
          - $ref: '#/components/schemas/CropYear'
            description: The crop year of the rules on seasons; by default, the latest that is in real use.
          - type: 'null'
      additionalProperties: false
    CropYear:
      type: string
      description: An agricultural year, which starts with Kharif and is written `2026-27`.
      example: 2026-27
    CurvePoint:
      type: object
      required:
      - confidence
      - accuracy
      - answers
      properties:
        accuracy:
          type: number
          format: double
        answers:
          type: integer
          format: int64
          minimum: 0
        confidence:
          type: number
          format: double
    Deadline:
      type: string
      description: An RFC 3339 time, or a date, which lasts to its end in India.
      example: 2030-03-31
    Decision:
      type: string
      enum:
      - merge
      - reject
    Disclosure:
      type: object
      required:
      - id
      - at
      - partner
      - purpose
      - agreement
      - actor
      - consents
      - fields
      properties:
        actor:
          type: string
          description: The key that asked.
        agreement:
          type: integer
          format: int64
        at:
          type: string
          format: date-time
        consents:
          type: array
          items:
            type: integer
            format: int64
        fields:
          type: array
          items:
            type: string
        id:
          type: integer
          format: int64
        partner:
          type: string
        purpose:
          type: string
    Eligibility:
      type: object
      required:
      - result
      properties:
        fields:
          type: array
          items:
            type: string
          description: The fields that fail, or that are to be verified.
        result:
          $ref: '#/components/schemas/EligibilityResult'
        year:
          oneOf:
          - $ref: '#/components/schemas/CropYear'
            description: The crop year that the rules on seasons were applied to.
          - type: 'null'
    EligibilityResult:
      type: string
      description: From the best for the farmer to the worst.
      enum:
      - meets
      - verify
      - does_not_meet
    Errand:
      type: object
      required:
      - farmer
      - fields
      properties:
        farmer:
          type: string
        fields:
          type: array
          items:
            type: string
          description: Those that are flagged now, among those that notices cover.
        name:
          type:
          - string
          - 'null'
        village:
          type:
          - string
          - 'null'
          description: Its code.
        worker:
          type:
          - string
          - 'null'
          description: Null if no worker covers the village, so that the block must see to it.
    Explanation:
      type: object
      required:
      - farmer
      - field
      - model
      - confidence
      - threshold
      - flagged
      - calibrated
      - summary
      - candidates
      - superseded
      properties:
        calibrated:
          type: boolean
        candidates:
          type: array
          items:
            $ref: '#/components/schemas/Candidate'
          description: The best first.
        confidence:
          $ref: '#/components/schemas/Confidence'
        correction:
          type:
          - integer
          - 'null'
          format: int64
          description: The correction in force. It decides the value, however the candidates score.
        farmer:
          type: string
        field:
          type: string
        flagged:
          type: boolean
        model:
          $ref: '#/components/schemas/Method'
        none_of_them:
          oneOf:
          - $ref: '#/components/schemas/Confidence'
            description: The probability that no source has it right; only `truthfinder-plus` estimates this.
          - type: 'null'
        run:
          type:
          - integer
          - 'null'
          format: int64
        summary:
          type: string
          description: The reason, in one plain sentence.
        superseded:
          type: array
          items:
            $ref: '#/components/schemas/Statement'
          description: Claims that do not count, because the same source has a newer one.
        threshold:
          type: number
          format: double
        value:
          oneOf:
          - $ref: '#/components/schemas/Served'
          - type: 'null'
    FarmersGrant:
      type: object
      required:
      - farmer
      - consent
      properties:
        consent:
          $ref: '#/components/schemas/Grant'
        farmer:
          type: string
      additionalProperties: false
    Feed:
      type: object
      required:
      - items
      - next
      - caught_up
      properties:
        caught_up:
          type: boolean
          description: Whether there is nothing more for now.
        items:
          type: array
          items:
            $ref: '#/components/schemas/Change'
        next:
          type: string
          description: Pass this as `after` next time. It is never null, since more may come.
    Field:
      type: object
      description: A typed field of the golden record.
      required:
      - kind
      properties:
        format:
          oneOf:
          - $ref: '#/components/schemas/Format'
          - type: 'null'
        group:
          type:
          - string
          - 'null'
          description: The heading under which the field is shown, such as `bank`.
        headers:
          type: array
          items:
            type: string
          description: Headers that exports use for this field; they guide suggested mappings.
        identifies:
          type: boolean
          description: Whether the field helps to tell one farmer from another.
        kind:
          $ref: '#/components/schemas/Kind'
        label:
          oneOf:
          - $ref: '#/components/schemas/Label'
          - type: 'null'
        level:
          oneOf:
          - $ref: '#/components/schemas/Level'
            description: 'For a place: the level that its values must have.'
          - type: 'null'
        min:
          type:
          - number
          - 'null'
          format: double
          description: 'For a number: the least that it can be. A lower one is set aside.'
        notify:
          type:
          - boolean
          - 'null'
          description: |-
            Whether the farmer is told when the field is flagged. By default, true for required fields,
            and for those about the bank, land and crops.
        per:
          $ref: '#/components/schemas/Per'
        required:
          type:
          - boolean
          - 'null'
          description: Whether a missing value is flagged. By default, true for `name`, `mobile` and `village`.
        sensitive:
          type: boolean
          description: Whether the value could harm the farmer if it spread. Feedback to sources withholds it.
        threshold:
          type:
          - number
          - 'null'
          format: double
          description: A value is flagged when its confidence is under this. 0.8 by default.
        tolerance:
          type:
          - number
          - 'null'
          format: double
          description: 'For a number: the relative difference within which two values are the same. 0 by default.'
        unit:
          type:
          - string
          - 'null'
          description: 'For a number: the unit in which it is served.'
        values:
          type: object
          description: 'For a category or set: each code, with its other spellings.'
          additionalProperties:
            type: array
            items:
              type: string
          propertyNames:
            type: string
        weight:
          type:
          - number
          - 'null'
          format: double
          description: The field's weight in a profile's confidence. 1 by default.
      additionalProperties: false
    FieldReport:
      type: object
      required:
      - values
      - flagged
      - confidence
      - rounds
      - converged
      - trust
      properties:
        calibration:
          oneOf:
          - $ref: '#/components/schemas/CalibrationReport'
          - type: 'null'
        confidence:
          type: number
          format: double
          description: The mean over values.
        converged:
          type: boolean
        flagged:
          type: integer
          format: int64
          minimum: 0
        rounds:
          type: integer
          format: int32
          minimum: 0
        trust:
          type: object
          description: By source. Empty under `vote`.
          additionalProperties:
            type: number
            format: double
          propertyNames:
            type: string
        values:
          type: integer
          format: int64
          minimum: 0
        versus_truthfinder:
          oneOf:
          - $ref: '#/components/schemas/Comparison'
          - type: 'null'
        yearly_change:
          type:
          - number
          - 'null'
          format: double
          description: The chance that a value goes out of date in a year, where age was found to matter.
    Figures:
      type: object
      required:
      - accuracy
      - confidence
      - brier
      - weighted_mape
      - weighted_mape_interval
      - curve
      properties:
        accuracy:
          type: number
          format: double
          description: The share of values that were right. This and all below are weighted to stand for the whole registry.
        brier:
          type: number
          format: double
          description: The mean squared gap between confidence and outcome.
        confidence:
          type: number
          format: double
          description: The mean confidence in those values.
        correlation:
          type:
          - number
          - 'null'
          format: double
          description: Between confidence and accuracy across those groups. Null if either never varies.
        curve:
          type: array
          items:
            $ref: '#/components/schemas/CurvePoint'
          description: 'The reliability curve: each tenth of confidence that has answers.'
        weighted_mape:
          type: number
          format: double
          description: The gaps between confidence and accuracy, by field and tenth of confidence, over the number right.
        weighted_mape_interval:
          type: array
          items:
            type: number
            format: double
          description: A 95% interval, from resampling farmers.
    Flagged:
      type: object
      required:
      - farmer
      - confidence
      - fields
      - values
      properties:
        confidence:
          $ref: '#/components/schemas/Confidence'
        farmer:
          type: string
        fields:
          type: array
          items:
            type: string
          description: The names of the flagged fields. Empty if only the profile's confidence is too low.
        values:
          type: array
          items:
            $ref: '#/components/schemas/FlaggedValue'
          description: Each flagged value, with its plot and season if it has them.
        village:
          type:
          - string
          - 'null'
          description: The code of the farmer's village, if it is known.
    FlaggedValue:
      allOf:
      - $ref: '#/components/schemas/Locator'
      - type: object
        required:
        - field
        - confidence
        - missing
        properties:
          confidence:
            $ref: '#/components/schemas/Confidence'
          field:
            type: string
          missing:
            type: boolean
            description: Whether no source gives a value at all.
    Format:
      type: string
      description: The rule that an identifier follows.
      enum:
      - aadhaar
      - bank_account
      - ifsc
      - pin
    Found:
      type: object
      required:
      - farmer
      - confidence
      properties:
        confidence:
          $ref: '#/components/schemas/Confidence'
        farmer:
          type: string
        name:
          type:
          - string
          - 'null'
        village:
          type:
          - string
          - 'null'
    FunnelCounts:
      type: object
      required:
      - flagged
      - notices
      - sms
      - extension_worker
      - segments
      - cost
      - queued
      - notified
      - delivered
      - corrected
      - confidence_change
      properties:
        confidence_change:
          type: number
          format: double
          description: The mean change in those farmers' profile confidence, by their corrections.
        corrected:
          type: integer
          format: int64
          description: Corrected or confirmed anything after being notified, and it has not been reverted.
        cost:
          type: number
          format: double
        delivered:
          type: integer
          format: int64
          description: The gateway has reported delivery.
        extension_worker:
          type: integer
          format: int64
        flagged:
          type: integer
          format: int64
          description: Farmers with a flagged value that notices cover.
        notices:
          type: integer
          format: int64
          description: 'Those of them who were chosen: not resting, not opted out, and within the limits.'
        notified:
          type: integer
          format: int64
          description: Sent an SMS, or put on a worklist.
        queued:
          type: integer
          format: int64
          description: Released, and not yet sent.
        segments:
          type: integer
          format: int64
          description: The most that the SMS can take, and cost in rupees.
        sms:
          type: integer
          format: int64
          description: The notices by channel, as drafted.
    FunnelRow:
      allOf:
      - $ref: '#/components/schemas/FunnelCounts'
      - type: object
        required:
        - month
        properties:
          month:
            type: string
            description: When the campaigns were drafted, as `2027-01`.
          place:
            type:
            - string
            - 'null'
            description: Null for the whole area, and for farmers whose village is unknown.
    GoldenPlot:
      allOf:
      - $ref: '#/components/schemas/PlotKey'
      - type: object
        required:
        - id
        - held
        - fields
        - seasons
        properties:
          fields:
            type: object
            additionalProperties:
              $ref: '#/components/schemas/GoldenValue'
            propertyNames:
              type: string
          held:
            $ref: '#/components/schemas/GoldenValue'
            description: That the plot is this farmer's at all.
          id:
            type: string
          seasons:
            type: array
            items:
              $ref: '#/components/schemas/GoldenSeason'
    GoldenRecord:
      type: object
      required:
      - id
      - run
      - confidence
      - flagged
      - fields
      - plots
      properties:
        confidence:
          $ref: '#/components/schemas/Confidence'
          description: The weighted mean over all of the record's values.
        fields:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/GoldenValue'
          propertyNames:
            type: string
        flagged:
          type: boolean
          description: Whether `confidence` is under the profile threshold.
        id:
          type: string
        plots:
          type: array
          items:
            $ref: '#/components/schemas/GoldenPlot'
        run:
          type:
          - integer
          - 'null'
          format: int64
          description: The run whose model scored the record. Null before the first, when all sources are trusted alike.
    GoldenSeason:
      allOf:
      - $ref: '#/components/schemas/Term'
      - type: object
        required:
        - fields
        properties:
          fields:
            type: object
            additionalProperties:
              $ref: '#/components/schemas/GoldenValue'
            propertyNames:
              type: string
    GoldenValue:
      type: object
      required:
      - value
      - confidence
      - flagged
      - sources
      - calibrated
      properties:
        calibrated:
          type: boolean
          description: Whether the field's confidences have been checked against a phone survey.
        confidence:
          $ref: '#/components/schemas/Confidence'
        correction:
          type:
          - integer
          - 'null'
          format: int64
          description: The correction in force, if a person has ruled on the value.
        flagged:
          type: boolean
        sources:
          type: array
          items:
            type: string
          description: The sources that give this value.
        value:
          oneOf:
          - $ref: '#/components/schemas/Served'
            description: Null for a required field that no source gives, or whose value was removed.
          - type: 'null'
    Grant:
      type: object
      required:
      - agreement
      - fields
      - evidence
      properties:
        agreement:
          type: integer
          format: int64
        evidence:
          $ref: '#/components/schemas/Prose'
          description: How the farmer's consent can be shown, such as the reference of a signed form.
        fields:
          type: array
          items:
            type: string
          description: Some or all of the agreement's.
        valid_until:
          oneOf:
          - $ref: '#/components/schemas/Deadline'
            description: At the latest, and by default, the agreement's.
          - type: 'null'
      additionalProperties: false
    Grants:
      type: object
      required:
      - items
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/FarmersGrant'
      additionalProperties: false
    Health:
      type: object
      required:
      - status
      properties:
        status:
          type: string
    InspectionReport:
      type: object
      required:
      - id
      - office
      - place
      - date
      - tone
      properties:
        date:
          type: string
          format: date
        id:
          type: integer
          format: int64
        office:
          type: string
        place:
          type: string
        source:
          type:
          - string
          - 'null'
        tone:
          type: number
          format: double
          description: 'The mean of its sentences'' scores: from -1, adverse, to 1.'
    IssuedKey:
      allOf:
      - $ref: '#/components/schemas/Key'
      - type: object
        properties:
          key:
            type: string
            description: Shown only this once.
    IssuedUser:
      allOf:
      - $ref: '#/components/schemas/User'
      - type: object
        properties:
          password:
            type: string
            description: Shown only this once, and good only for choosing another.
    Itinerary:
      type: object
      required:
      - stops
      - expected
      - expected_by_size
      - expected_at_random
      properties:
        expected:
          type: number
          format: double
          description: 'By the model: what these visits should find, and what as many would in the largest villages or at random.'
        expected_at_random:
          type: number
          format: double
        expected_by_size:
          type: number
          format: double
        stops:
          type: array
          items:
            $ref: '#/components/schemas/Stop'
          description: The best first, and those drawn by lot last.
    Judgement:
      type: object
      required:
      - answers
      - published
      - truthfinder
      properties:
        answers:
          type: integer
          minimum: 0
        published:
          $ref: '#/components/schemas/Figures'
          description: The confidences that were published when the survey was drawn.
        truthfinder:
          $ref: '#/components/schemas/Figures'
          description: Plain TruthFinder's confidences in the same values.
    Key:
      type: object
      required:
      - id
      - name
      - role
      - created_at
      properties:
        agreement:
          type:
          - integer
          - 'null'
          format: int64
        created_at:
          type: string
          format: date-time
        expires_at:
          type:
          - string
          - 'null'
          format: date-time
        id:
          type: integer
          format: int64
        name:
          type: string
        places:
          type:
          - array
          - 'null'
          items:
            type: string
        requests_per_minute:
          type:
          - integer
          - 'null'
          format: int32
        revoked_at:
          type:
          - string
          - 'null'
          format: date-time
        role:
          $ref: '#/components/schemas/Role'
        source:
          type:
          - string
          - 'null'
    Kind:
      type: string
      description: How a field's cells are read, compared and served.
      enum:
      - text
      - name
      - category
      - boolean
      - number
      - date
      - phone
      - identifier
      - place
      - set
    Label:
      type: object
      description: A field's name for people, in English and Odia.
      required:
      - en
      properties:
        en:
          type: string
        or:
          type:
          - string
          - 'null'
      additionalProperties: false
    Learner:
      type: string
      description: A way to predict a rate. To add one, write its `predict` in a file of its own, and list it here.
      enum:
      - regional
      - linear
      - binomial
      - boosted
    Level:
      type: string
      enum:
      - district
      - block
      - gram_panchayat
      - village
    Lineage:
      type: object
      description: An admin's word on whether one source copies another. It overrides what the data suggests.
      required:
      - copier
      - original
      - verdict
      properties:
        copier:
          type: string
        original:
          type: string
        verdict:
          $ref: '#/components/schemas/Verdict'
    LinkEvidence:
      type: object
      required:
      - field
      - finding
      - against_strangers
      - against_relatives
      properties:
        against_relatives:
          type: number
          format: double
          description: The same, against their being two members of one household.
        against_strangers:
          type: number
          format: double
          description: 'In bits: positive for one person, and negative for strangers.'
        field:
          type: string
        finding:
          type: string
          description: How the closest two values compare.
    LinkVerdict:
      type: object
      description: Whether two people are one, with the evidence for and against.
      required:
      - probability
      - aadhaar_differs
      - evidence
      properties:
        aadhaar_differs:
          type: boolean
          description: Different Aadhaar numbers rule out an automatic merge, whatever the probability.
        evidence:
          type: array
          items:
            $ref: '#/components/schemas/LinkEvidence'
          description: The fields that both have.
        probability:
          type: number
          format: double
    LinkingStatus:
      type: object
      required:
      - pass_running
      - pending_reviews
      properties:
        pass_running:
          type: boolean
          description: Whether the pass that follows each run is under way.
        pending_reviews:
          type: integer
          format: int64
    ListedField:
      type: object
      required:
      - name
      - definition
      properties:
        definition:
          $ref: '#/components/schemas/Field'
        name:
          type: string
    ListedSource:
      type: object
      required:
      - name
      - definition
      properties:
        definition:
          $ref: '#/components/schemas/Source'
        name:
          type: string
    Load:
      allOf:
      - $ref: '#/components/schemas/LoadReport'
      - type: object
        required:
        - id
        - source
        - status
        - created_at
        - created_by
        properties:
          created_at:
            type: string
            format: date-time
          created_by:
            type: string
          id:
            type: integer
            format: int32
          source:
            type: string
          status:
            $ref: '#/components/schemas/LoadStatus'
    LoadReport:
      type: object
      properties:
        accepted:
          type: integer
          format: int64
          description: Rows that were read, even if some of their cells were set aside.
          default: 0
          minimum: 0
        added:
          type: integer
          format: int64
          description: Records, each of one or more rows.
          default: 0
          minimum: 0
        changed:
          type: integer
          format: int64
          default: 0
          minimum: 0
        error:
          type:
          - string
          - 'null'
          description: Why the load was refused.
          default: null
        missing_columns:
          type: array
          items:
            type: string
          default: []
        needs_confirming:
          type: boolean
          description: Whether the snapshot retires so much that it needs `confirm=true`.
          default: false
        outdated:
          type: integer
          format: int64
          description: Records that were passed over because a newer version is stored.
          default: 0
          minimum: 0
        problem_counts:
          type: array
          items:
            $ref: '#/components/schemas/ProblemCount'
          default: []
        problems:
          type: array
          items:
            $ref: '#/components/schemas/Problem'
          description: The first hundred. The load's `problems.csv` has the first 100,000.
          default: []
        rejected:
          type: integer
          format: int64
          description: Rows that were left out.
          default: 0
          minimum: 0
        retired:
          type: integer
          format: int64
          default: 0
          minimum: 0
        set_aside:
          type: integer
          format: int64
          description: Cells that could not be read.
          default: 0
          minimum: 0
        unchanged:
          type: integer
          format: int64
          default: 0
          minimum: 0
        unknown_spellings:
          type: array
          items:
            $ref: '#/components/schemas/UnknownSpelling'
          default: []
        unmapped_columns:
          type: array
          items:
            type: string
          description: The file's columns that the source does not map. They were not stored.
          default: []
    LoadStatus:
      type: string
      enum:
      - applied
      - dry_run
      - refused
      - rolled_back
    Locator:
      type: object
      description: For a value that belongs to a plot, or to a plot in one season.
      properties:
        plot:
          type:
          - string
          - 'null'
          description: The plot's `id`, from the golden record.
        season:
          oneOf:
          - $ref: '#/components/schemas/Season'
          - type: 'null'
        year:
          oneOf:
          - $ref: '#/components/schemas/CropYear'
          - type: 'null'
    Lookup:
      type: object
      description: 'One of: `mobile`; `aadhaar`; `source` with `record_id`; `name` with `village`.'
      properties:
        aadhaar:
          type:
          - string
          - 'null'
        mobile:
          type:
          - string
          - 'null'
        name:
          type:
          - string
          - 'null'
          description: In Latin or Odia script, in any common spelling.
        record_id:
          type:
          - string
          - 'null'
        source:
          type:
          - string
          - 'null'
        village:
          type:
          - string
          - 'null'
          description: Its code, or its name in either script.
      additionalProperties: false
    Match:
      allOf:
      - $ref: '#/components/schemas/LinkVerdict'
      - type: object
        required:
        - farmer
        - would_link
        properties:
          farmer:
            type: string
          would_link:
            type: boolean
            description: Whether a record with these values would be given to this farmer.
    Merge:
      type: object
      required:
      - id
      - survivor
      - absorbed
      - created_at
      - created_by
      properties:
        absorbed:
          type: string
        created_at:
          type: string
          format: date-time
        created_by:
          type: string
        id:
          type: integer
          format: int64
        survivor:
          type: string
        undone_at:
          type:
          - string
          - 'null'
          format: date-time
    Method:
      type: string
      description: A way to weigh claims.
      enum:
      - vote
      - truthfinder
      - truthfinder-2007
      - truthfinder-plus
    Misleading:
      type: object
      required:
      - expression
      - sentences
      - wrong
      properties:
        expression:
          type: string
        sentences:
          type: integer
          description: The labelled sentences that hold it, and those of them whose label it went against.
          minimum: 0
        wrong:
          type: integer
          minimum: 0
    NewCorrection:
      type: object
      description: Give one of `value`, `confirm` and `remove`.
      required:
      - field
      - evidence
      properties:
        confirm:
          oneOf:
          - $ref: '#/components/schemas/Written'
            description: One of the candidates, as the explanation shows it. This confirms a secret number without typing it.
          - type: 'null'
        evidence:
          $ref: '#/components/schemas/Prose'
          description: What shows that this is right, such as "passbook seen".
        field:
          type: string
        plot:
          type:
          - string
          - 'null'
          description: 'For a plot''s field: the plot''s `id`. For a season''s, also `year` and `season`.'
        remove:
          type: boolean
          description: The farmer has no such value.
        replaces:
          type:
          - integer
          - 'null'
          format: int64
          description: |-
            The `correction` that the golden record showed for this value, or 0 if it showed none.
            If it has changed since, the answer is a conflict.
        season:
          oneOf:
          - $ref: '#/components/schemas/Season'
          - type: 'null'
        value:
          oneOf:
          - $ref: '#/components/schemas/Written'
            description: The right value, written as in any export. Null removes the value, as `remove` does.
          - type: 'null'
        year:
          oneOf:
          - $ref: '#/components/schemas/CropYear'
          - type: 'null'
      additionalProperties: false
    NewDecision:
      type: object
      required:
      - decision
      properties:
        decision:
          $ref: '#/components/schemas/Decision'
      additionalProperties: false
    NewFarmer:
      type: object
      required:
      - id
      properties:
        id:
          type: string
    NewKey:
      type: object
      required:
      - name
      - role
      properties:
        agreement:
          type:
          - integer
          - 'null'
          format: int64
          description: 'For the role `partner`: the agreement under which it reads.'
        expires_at:
          oneOf:
          - $ref: '#/components/schemas/Deadline'
            description: By default a partner's key lasts a year, and the others until they are revoked.
          - type: 'null'
        name:
          type: string
          description: Whose key it is.
        places:
          type:
          - array
          - 'null'
          items:
            type: string
          description: |-
            For `portal`, `operator`, `extension_worker` and `officer`: the places whose farmers it may see.
            Without it, all farmers.
        requests_per_minute:
          type:
          - integer
          - 'null'
          format: int32
          description: |-
            By default, a person's key has the rate in the settings, and an admin, portal or source key has no
            limit. A partner's rate is in its agreement.
        role:
          $ref: '#/components/schemas/Role'
        source:
          type:
          - string
          - 'null'
          description: 'For the role `source`: the one source that it may load.'
      additionalProperties: false
    NewMerge:
      type: object
      required:
      - survivor
      - absorbed
      properties:
        absorbed:
          type: string
          description: This id redirects to the survivor from now on.
        survivor:
          type: string
      additionalProperties: false
    NewPartner:
      type: object
      required:
      - name
      properties:
        contact:
          oneOf:
          - $ref: '#/components/schemas/Prose'
          - type: 'null'
        name:
          $ref: '#/components/schemas/Prose'
      additionalProperties: false
    NewPlot:
      type: object
      required:
      - village
      - khata
      - number
      - evidence
      properties:
        evidence:
          $ref: '#/components/schemas/Prose'
        khata:
          $ref: '#/components/schemas/Written'
        number:
          $ref: '#/components/schemas/Written'
        village:
          $ref: '#/components/schemas/Written'
          description: Its code, or a name that only one village has.
      additionalProperties: false
    NewRanking:
      type: object
      required:
      - visits
      properties:
        outcome:
          type: string
          description: '`wrong_records` by default.'
        place:
          type:
          - string
          - 'null'
          description: Only villages in the place with this code; by default, the caller's whole area.
        random_share:
          type:
          - number
          - 'null'
          format: double
          description: 'The share of the visits to draw by lot: 0.1 by default.'
        visits:
          type: integer
          maximum: 10000
          minimum: 1
      additionalProperties: false
    NewRun:
      type: object
      properties:
        model:
          oneOf:
          - $ref: '#/components/schemas/Method'
            description: By default, the one in the settings.
          - type: 'null'
      additionalProperties: false
    NewSplit:
      type: object
      required:
      - records
      properties:
        records:
          type: array
          items:
            $ref: '#/components/schemas/RecordKey'
          description: The records that are someone else's.
      additionalProperties: false
    NewSurvey:
      type: object
      required:
      - farmers
      properties:
        farmers:
          type: integer
          description: How many farmers to call.
          example: 9000
          maximum: 50000
          minimum: 1
        fields:
          type:
          - array
          - 'null'
          items:
            type: string
          description: By default, every field that is the farmer's own rather than a plot's.
      additionalProperties: false
    NewUser:
      type: object
      required:
      - username
      - name
      - role
      properties:
        name:
          type: string
        places:
          type:
          - array
          - 'null'
          items:
            type: string
          description: The codes of the places whose farmers they may see. Without it, all farmers.
        role:
          $ref: '#/components/schemas/Role'
          description: '`admin`, `officer`, `extension_worker` or `operator`.'
        username:
          type: string
          description: Up to 64 letters, digits, `.`, `_`, `-` and `@`. Case does not matter.
      additionalProperties: false
    Notice:
      type: object
      description: The text that a farmer is shown before consenting.
      required:
      - en
      - or
      properties:
        en:
          $ref: '#/components/schemas/Prose'
        or:
          $ref: '#/components/schemas/Prose'
      additionalProperties: false
    Office:
      allOf:
      - $ref: '#/components/schemas/InspectionReport'
        description: Its latest report.
      - type: object
        properties:
          confidence:
            type:
            - number
            - 'null'
            format: double
            description: The mean confidence of its place's farmers or, for a source department, its mean trust.
    OutboxStatus:
      type: object
      required:
      - queued
      properties:
        gateway_trouble:
          type:
          - string
          - 'null'
          description: Why the gateway is taking no messages, if it is not.
        queued:
          type: integer
          format: int64
          description: Notices that are released and not yet sent.
    Outlook:
      type: object
      description: What a threshold would do to one field under the published run, by the model's own confidences.
      required:
      - values
      - flagged
      - expected_wrong
      - expected_wrong_and_flagged
      properties:
        expected_wrong:
          type: integer
          format: int64
          minimum: 0
        expected_wrong_and_flagged:
          type: integer
          format: int64
          minimum: 0
        flagged:
          type: integer
          format: int64
          minimum: 0
        values:
          type: integer
          format: int64
          minimum: 0
    OutreachSettings:
      type: object
      properties:
        limits:
          $ref: '#/components/schemas/CampaignLimits'
          description: For drafts that are given none of their own.
          default:
            budget: null
            most_notices: null
        messages_per_minute:
          type: integer
          format: int32
          default: 1200
          minimum: 0
        release_automatically:
          type: boolean
          description: Whether each run's campaign is released as soon as it is drafted.
          default: false
        rest_days:
          type: integer
          format: int32
          description: The least number of days between two notices to one farmer.
          default: 45
        rupees_per_segment:
          type: number
          format: double
          default: 0.12
        send_from:
          type: integer
          format: int32
          description: The hours, in India, from and until which messages are sent.
          default: 9
          minimum: 0
        send_until:
          type: integer
          format: int32
          default: 20
          minimum: 0
        templates:
          $ref: '#/components/schemas/Templates'
          default:
            notice_or:
              id: null
              text: 'କୃଷକ ଓଡ଼ିଶା: {farmer} ର ତଥ୍ୟ ଯାଞ୍ଚ ପାଇଁ ମୋ ସେବା କେନ୍ଦ୍ରକୁ ଯାଆନ୍ତୁ। {kendra}'
            notice_en:
              id: null
              text: 'Krushak Odisha: some details of {farmer} need checking. Please visit a Mo Seba Kendra. {kendra}'
            digest:
              id: null
              text: 'କୃଷକ ଓଡ଼ିଶା: ଆପଣଙ୍କ ଅଞ୍ଚଳର {count} ଜଣ ଚାଷୀଙ୍କ ତଥ୍ୟ ଯାଞ୍ଚ ଦରକାର। କାର୍ଯ୍ୟ ତାଲିକା ଦେଖନ୍ତୁ।'
      additionalProperties: false
    Page_Agreement:
      type: object
      required:
      - items
      - next
      properties:
        items:
          type: array
          items:
            allOf:
            - $ref: '#/components/schemas/Terms'
            - type: object
              required:
              - id
              - partner_name
              - partner_status
              properties:
                ended_at:
                  type:
                  - string
                  - 'null'
                  format: date-time
                id:
                  type: integer
                  format: int64
                partner_name:
                  type: string
                partner_status:
                  $ref: '#/components/schemas/Standing'
        next:
          type:
          - string
          - 'null'
          description: Pass this as `after` for the next page. Null on the last.
    Page_AuditEntry:
      type: object
      required:
      - items
      - next
      properties:
        items:
          type: array
          items:
            type: object
            required:
            - id
            - at
            - actor
            - action
            properties:
              action:
                type: string
                description: |-
                  For a request that may change something: `request` before it starts, and then `done`, `refused`,
                  `failed` or `cut off`.
              actor:
                type: string
              at:
                type: string
                format: date-time
              detail:
                type:
                - string
                - 'null'
              farmer:
                type:
                - string
                - 'null'
                description: Null for a download, and for whatever concerns no one farmer.
              id:
                type: integer
                format: int64
        next:
          type:
          - string
          - 'null'
          description: Pass this as `after` for the next page. Null on the last.
    Page_Campaign:
      type: object
      required:
      - items
      - next
      properties:
        items:
          type: array
          items:
            allOf:
            - $ref: '#/components/schemas/CampaignLimits'
            - $ref: '#/components/schemas/FunnelCounts'
            - type: object
              required:
              - id
              - run
              - status
              - drafted_at
              - districts
              properties:
                districts:
                  type: array
                  items:
                    $ref: '#/components/schemas/CampaignDistrict'
                drafted_at:
                  type: string
                  format: date-time
                id:
                  type: integer
                  format: int32
                run:
                  type: integer
                  format: int64
                status:
                  $ref: '#/components/schemas/CampaignStatus'
        next:
          type:
          - string
          - 'null'
          description: Pass this as `after` for the next page. Null on the last.
    Page_Consent:
      type: object
      required:
      - items
      - next
      properties:
        items:
          type: array
          items:
            allOf:
            - $ref: '#/components/schemas/Shown'
            - type: object
              required:
              - id
              - farmer
              - agreement
              - fields
              - valid_until
              - evidence
              - granted_at
              - recorded_by
              - suspended
              properties:
                agreement:
                  type: integer
                  format: int64
                ended_at:
                  type:
                  - string
                  - 'null'
                  format: date-time
                  description: When it was withdrawn, or ended because records moved to or from the farmer.
                ended_by:
                  type:
                  - string
                  - 'null'
                evidence:
                  type: string
                farmer:
                  type: string
                fields:
                  type: array
                  items:
                    type: string
                granted_at:
                  type: string
                  format: date-time
                id:
                  type: integer
                  format: int64
                recorded_by:
                  type: string
                suspended:
                  type: boolean
                  description: Whether it was a merge that ended it. Undoing the merge may bring it back, unless it is withdrawn.
                valid_until:
                  type: string
                  format: date-time
            description: This is also the farmer's receipt.
        next:
          type:
          - string
          - 'null'
          description: Pass this as `after` for the next page. Null on the last.
    Page_Contact:
      type: object
      required:
      - items
      - next
      properties:
        items:
          type: array
          items:
            type: object
            required:
            - id
            - role
            - place
            - name
            properties:
              id:
                type: integer
                format: int64
              mobile:
                type:
                - string
                - 'null'
                description: A worker without one has a worklist, but gets no digest.
              name:
                type: string
              place:
                type: string
                description: The code of the place that it serves.
              role:
                type: string
                description: '`extension_worker` or `kendra`.'
        next:
          type:
          - string
          - 'null'
          description: Pass this as `after` for the next page. Null on the last.
    Page_Correction:
      type: object
      required:
      - items
      - next
      properties:
        items:
          type: array
          items:
            allOf:
            - $ref: '#/components/schemas/Locator'
            - type: object
              required:
              - id
              - farmer
              - field
              - action
              - status
              - evidence
              - made_at
              - made_by
              properties:
                action:
                  $ref: '#/components/schemas/CorrectionAction'
                after:
                  oneOf:
                  - $ref: '#/components/schemas/Served'
                  - type: 'null'
                before:
                  oneOf:
                  - $ref: '#/components/schemas/Served'
                    description: The value that was served before, and the one served by this change. Secret numbers are masked.
                  - type: 'null'
                decided_at:
                  type:
                  - string
                  - 'null'
                  format: date-time
                  description: When, and by whom, it was approved or rejected.
                decided_by:
                  type:
                  - string
                  - 'null'
                evidence:
                  type: string
                farmer:
                  type: string
                field:
                  type: string
                id:
                  type: integer
                  format: int64
                made_at:
                  type: string
                  format: date-time
                made_by:
                  type: string
                reason:
                  type:
                  - string
                  - 'null'
                  description: Why it was rejected, has lapsed, or waits for approval again.
                reverts:
                  type:
                  - integer
                  - 'null'
                  format: int64
                  description: 'For a reversion: the correction that it takes back.'
                status:
                  $ref: '#/components/schemas/CorrectionStatus'
        next:
          type:
          - string
          - 'null'
          description: Pass this as `after` for the next page. Null on the last.
    Page_Disclosure:
      type: object
      required:
      - items
      - next
      properties:
        items:
          type: array
          items:
            type: object
            required:
            - id
            - at
            - partner
            - purpose
            - agreement
            - actor
            - consents
            - fields
            properties:
              actor:
                type: string
                description: The key that asked.
              agreement:
                type: integer
                format: int64
              at:
                type: string
                format: date-time
              consents:
                type: array
                items:
                  type: integer
                  format: int64
              fields:
                type: array
                items:
                  type: string
              id:
                type: integer
                format: int64
              partner:
                type: string
              purpose:
                type: string
        next:
          type:
          - string
          - 'null'
          description: Pass this as `after` for the next page. Null on the last.
    Page_Errand:
      type: object
      required:
      - items
      - next
      properties:
        items:
          type: array
          items:
            type: object
            required:
            - farmer
            - fields
            properties:
              farmer:
                type: string
              fields:
                type: array
                items:
                  type: string
                description: Those that are flagged now, among those that notices cover.
              name:
                type:
                - string
                - 'null'
              village:
                type:
                - string
                - 'null'
                description: Its code.
              worker:
                type:
                - string
                - 'null'
                description: Null if no worker covers the village, so that the block must see to it.
        next:
          type:
          - string
          - 'null'
          description: Pass this as `after` for the next page. Null on the last.
    Page_Flagged:
      type: object
      required:
      - items
      - next
      properties:
        items:
          type: array
          items:
            type: object
            required:
            - farmer
            - confidence
            - fields
            - values
            properties:
              confidence:
                $ref: '#/components/schemas/Confidence'
              farmer:
                type: string
              fields:
                type: array
                items:
                  type: string
                description: The names of the flagged fields. Empty if only the profile's confidence is too low.
              values:
                type: array
                items:
                  $ref: '#/components/schemas/FlaggedValue'
                description: Each flagged value, with its plot and season if it has them.
              village:
                type:
                - string
                - 'null'
                description: The code of the farmer's village, if it is known.
        next:
          type:
          - string
          - 'null'
          description: Pass this as `after` for the next page. Null on the last.
    Page_FunnelRow:
      type: object
      required:
      - items
      - next
      properties:
        items:
          type: array
          items:
            allOf:
            - $ref: '#/components/schemas/FunnelCounts'
            - type: object
              required:
              - month
              properties:
                month:
                  type: string
                  description: When the campaigns were drafted, as `2027-01`.
                place:
                  type:
                  - string
                  - 'null'
                  description: Null for the whole area, and for farmers whose village is unknown.
        next:
          type:
          - string
          - 'null'
          description: Pass this as `after` for the next page. Null on the last.
    Page_GoldenRecord:
      type: object
      required:
      - items
      - next
      properties:
        items:
          type: array
          items:
            type: object
            required:
            - id
            - run
            - confidence
            - flagged
            - fields
            - plots
            properties:
              confidence:
                $ref: '#/components/schemas/Confidence'
                description: The weighted mean over all of the record's values.
              fields:
                type: object
                additionalProperties:
                  $ref: '#/components/schemas/GoldenValue'
                propertyNames:
                  type: string
              flagged:
                type: boolean
                description: Whether `confidence` is under the profile threshold.
              id:
                type: string
              plots:
                type: array
                items:
                  $ref: '#/components/schemas/GoldenPlot'
              run:
                type:
                - integer
                - 'null'
                format: int64
                description: The run whose model scored the record. Null before the first, when all sources are trusted alike.
        next:
          type:
          - string
          - 'null'
          description: Pass this as `after` for the next page. Null on the last.
    Page_InspectionReport:
      type: object
      required:
      - items
      - next
      properties:
        items:
          type: array
          items:
            type: object
            required:
            - id
            - office
            - place
            - date
            - tone
            properties:
              date:
                type: string
                format: date
              id:
                type: integer
                format: int64
              office:
                type: string
              place:
                type: string
              source:
                type:
                - string
                - 'null'
              tone:
                type: number
                format: double
                description: 'The mean of its sentences'' scores: from -1, adverse, to 1.'
        next:
          type:
          - string
          - 'null'
          description: Pass this as `after` for the next page. Null on the last.
    Page_Key:
      type: object
      required:
      - items
      - next
      properties:
        items:
          type: array
          items:
            type: object
            required:
            - id
            - name
            - role
            - created_at
            properties:
              agreement:
                type:
                - integer
                - 'null'
                format: int64
              created_at:
                type: string
                format: date-time
              expires_at:
                type:
                - string
                - 'null'
                format: date-time
              id:
                type: integer
                format: int64
              name:
                type: string
              places:
                type:
                - array
                - 'null'
                items:
                  type: string
              requests_per_minute:
                type:
                - integer
                - 'null'
                format: int32
              revoked_at:
                type:
                - string
                - 'null'
                format: date-time
              role:
                $ref: '#/components/schemas/Role'
              source:
                type:
                - string
                - 'null'
        next:
          type:
          - string
          - 'null'
          description: Pass this as `after` for the next page. Null on the last.
    Page_Lineage:
      type: object
      required:
      - items
      - next
      properties:
        items:
          type: array
          items:
            type: object
            description: An admin's word on whether one source copies another. It overrides what the data suggests.
            required:
            - copier
            - original
            - verdict
            properties:
              copier:
                type: string
              original:
                type: string
              verdict:
                $ref: '#/components/schemas/Verdict'
        next:
          type:
          - string
          - 'null'
          description: Pass this as `after` for the next page. Null on the last.
    Page_ListedField:
      type: object
      required:
      - items
      - next
      properties:
        items:
          type: array
          items:
            type: object
            required:
            - name
            - definition
            properties:
              definition:
                $ref: '#/components/schemas/Field'
              name:
                type: string
        next:
          type:
          - string
          - 'null'
          description: Pass this as `after` for the next page. Null on the last.
    Page_ListedSource:
      type: object
      required:
      - items
      - next
      properties:
        items:
          type: array
          items:
            type: object
            required:
            - name
            - definition
            properties:
              definition:
                $ref: '#/components/schemas/Source'
              name:
                type: string
        next:
          type:
          - string
          - 'null'
          description: Pass this as `after` for the next page. Null on the last.
    Page_Load:
      type: object
      required:
      - items
      - next
      properties:
        items:
          type: array
          items:
            allOf:
            - $ref: '#/components/schemas/LoadReport'
            - type: object
              required:
              - id
              - source
              - status
              - created_at
              - created_by
              properties:
                created_at:
                  type: string
                  format: date-time
                created_by:
                  type: string
                id:
                  type: integer
                  format: int32
                source:
                  type: string
                status:
                  $ref: '#/components/schemas/LoadStatus'
        next:
          type:
          - string
          - 'null'
          description: Pass this as `after` for the next page. Null on the last.
    Page_Match:
      type: object
      required:
      - items
      - next
      properties:
        items:
          type: array
          items:
            allOf:
            - $ref: '#/components/schemas/LinkVerdict'
            - type: object
              required:
              - farmer
              - would_link
              properties:
                farmer:
                  type: string
                would_link:
                  type: boolean
                  description: Whether a record with these values would be given to this farmer.
        next:
          type:
          - string
          - 'null'
          description: Pass this as `after` for the next page. Null on the last.
    Page_Merge:
      type: object
      required:
      - items
      - next
      properties:
        items:
          type: array
          items:
            type: object
            required:
            - id
            - survivor
            - absorbed
            - created_at
            - created_by
            properties:
              absorbed:
                type: string
              created_at:
                type: string
                format: date-time
              created_by:
                type: string
              id:
                type: integer
                format: int64
              survivor:
                type: string
              undone_at:
                type:
                - string
                - 'null'
                format: date-time
        next:
          type:
          - string
          - 'null'
          description: Pass this as `after` for the next page. Null on the last.
    Page_Office:
      type: object
      required:
      - items
      - next
      properties:
        items:
          type: array
          items:
            allOf:
            - $ref: '#/components/schemas/InspectionReport'
              description: Its latest report.
            - type: object
              properties:
                confidence:
                  type:
                  - number
                  - 'null'
                  format: double
                  description: The mean confidence of its place's farmers or, for a source department, its mean trust.
        next:
          type:
          - string
          - 'null'
          description: Pass this as `after` for the next page. Null on the last.
    Page_Partner:
      type: object
      required:
      - items
      - next
      properties:
        items:
          type: array
          items:
            type: object
            required:
            - id
            - name
            - status
            - created_at
            properties:
              contact:
                type:
                - string
                - 'null'
              created_at:
                type: string
                format: date-time
              id:
                type: integer
                format: int64
              name:
                type: string
              status:
                $ref: '#/components/schemas/Standing'
        next:
          type:
          - string
          - 'null'
          description: Pass this as `after` for the next page. Null on the last.
    Page_Place:
      type: object
      required:
      - items
      - next
      properties:
        items:
          type: array
          items:
            type: object
            required:
            - code
            - level
            - name
            properties:
              code:
                type: string
              level:
                $ref: '#/components/schemas/Level'
              local_name:
                type:
                - string
                - 'null'
                description: The name in Odia, or another spelling.
              name:
                type: string
              parent:
                type:
                - string
                - 'null'
                description: The code of the place that holds this one.
        next:
          type:
          - string
          - 'null'
          description: Pass this as `after` for the next page. Null on the last.
    Page_Ranking:
      type: object
      required:
      - items
      - next
      properties:
        items:
          type: array
          items:
            type: object
            required:
            - id
            - request
            - status
            - created_at
            - found
            properties:
              created_at:
                type: string
                format: date-time
              error:
                type:
                - string
                - 'null'
              found:
                type: object
                description: 'What visits have found since, by village: the count, and among how many if not all.'
              id:
                type: integer
                format: int64
              request:
                $ref: '#/components/schemas/NewRanking'
              result:
                oneOf:
                - $ref: '#/components/schemas/Ranked'
                  description: Lists leave it out.
                - type: 'null'
              status:
                type: string
                description: '`queued`, `published` or `failed`.'
        next:
          type:
          - string
          - 'null'
          description: Pass this as `after` for the next page. Null on the last.
    Page_RecordVersion:
      type: object
      required:
      - items
      - next
      properties:
        items:
          type: array
          items:
            type: object
            required:
            - source
            - record_id
            - load
            - rows
            properties:
              ended_by:
                type:
                - integer
                - 'null'
                format: int32
                description: The load that replaced it. Null for the current version.
              load:
                type: integer
                format: int32
                description: The load that brought this version.
              observed_at:
                type:
                - string
                - 'null'
                format: date
              record_id:
                type: string
              rows:
                type: array
                items:
                  type: object
                  additionalProperties:
                    type: string
                  propertyNames:
                    type: string
                description: The mapped cells as they were written, by header. Secret numbers are masked.
              source:
                type: string
        next:
          type:
          - string
          - 'null'
          description: Pass this as `after` for the next page. Null on the last.
    Page_Review:
      type: object
      required:
      - items
      - next
      properties:
        items:
          type: array
          items:
            allOf:
            - $ref: '#/components/schemas/LinkVerdict'
              description: As the two compared when they were last looked at.
            - type: object
              required:
              - id
              - farmers
              - status
              - created_at
              properties:
                created_at:
                  type: string
                  format: date-time
                decided_by:
                  type:
                  - string
                  - 'null'
                farmers:
                  type: array
                  items:
                    type: string
                id:
                  type: integer
                  format: int64
                status:
                  $ref: '#/components/schemas/ReviewStatus'
        next:
          type:
          - string
          - 'null'
          description: Pass this as `after` for the next page. Null on the last.
    Page_Run:
      type: object
      required:
      - items
      - next
      properties:
        items:
          type: array
          items:
            type: object
            required:
            - id
            - model
            - status
            - current
            - requested_by
            - created_at
            - progress
            properties:
              created_at:
                type: string
                format: date-time
              current:
                type: boolean
                description: Whether this run's model is the one that scores records now.
              error:
                type:
                - string
                - 'null'
              finished_at:
                type:
                - string
                - 'null'
                format: date-time
              id:
                type: integer
                format: int64
              model:
                $ref: '#/components/schemas/Method'
              progress:
                type: number
                format: double
                description: From 0 to 1.
              report:
                oneOf:
                - $ref: '#/components/schemas/RunReport'
                  description: Once it is published.
                - type: 'null'
              republishes:
                type:
                - integer
                - 'null'
                format: int64
                description: The earlier run whose model this one publishes again.
              requested_by:
                type: string
              stage:
                type:
                - string
                - 'null'
                description: 'While it runs: `sampling`, `fitting`, `scoring` or `publishing`.'
              started_at:
                type:
                - string
                - 'null'
                format: date-time
              status:
                $ref: '#/components/schemas/RunStatus'
        next:
          type:
          - string
          - 'null'
          description: Pass this as `after` for the next page. Null on the last.
    Page_SentenceToLabel:
      type: object
      required:
      - items
      - next
      properties:
        items:
          type: array
          items:
            type: object
            required:
            - id
            - text
            properties:
              id:
                type: integer
                format: int64
              text:
                type: string
        next:
          type:
          - string
          - 'null'
          description: Pass this as `after` for the next page. Null on the last.
    Page_SourceTrust:
      type: object
      required:
      - items
      - next
      properties:
        items:
          type: array
          items:
            type: object
            required:
            - run
            - model
            - trust
            properties:
              finished_at:
                type:
                - string
                - 'null'
                format: date-time
              model:
                $ref: '#/components/schemas/Method'
              run:
                type: integer
                format: int64
              trust:
                type: object
                description: By field.
                additionalProperties:
                  type: number
                  format: double
                propertyNames:
                  type: string
        next:
          type:
          - string
          - 'null'
          description: Pass this as `after` for the next page. Null on the last.
    Page_String:
      type: object
      required:
      - items
      - next
      properties:
        items:
          type: array
          items:
            type: string
        next:
          type:
          - string
          - 'null'
          description: Pass this as `after` for the next page. Null on the last.
    Page_Survey:
      type: object
      required:
      - items
      - next
      properties:
        items:
          type: array
          items:
            type: object
            required:
            - id
            - run
            - created_at
            - created_by
            - fields
            - farmers
            - questions
            - answered
            - not_reached
            properties:
              answered:
                type: integer
                format: int64
                description: Questions answered as right or wrong.
              created_at:
                type: string
                format: date-time
              created_by:
                type: string
              farmers:
                type: integer
                format: int64
              fields:
                type: array
                items:
                  type: string
              id:
                type: integer
                format: int64
              not_reached:
                type: integer
                format: int64
              questions:
                type: integer
                format: int64
              run:
                type: integer
                format: int64
                description: The run whose confidences the survey checks.
        next:
          type:
          - string
          - 'null'
          description: Pass this as `after` for the next page. Null on the last.
    Page_Total:
      type: object
      required:
      - items
      - next
      properties:
        items:
          type: array
          items:
            allOf:
            - $ref: '#/components/schemas/Term'
            - type: object
              required:
              - block
              - value
              - farmers
              - sum
              - plots
              - plots_of_unknown_area
              properties:
                block:
                  type:
                  - string
                  - 'null'
                  description: Null for plots in villages whose block is not known.
                farmers:
                  type: integer
                  format: int64
                  minimum: 0
                plots:
                  type: integer
                  format: int64
                  minimum: 0
                plots_of_unknown_area:
                  type: integer
                  format: int64
                  description: How many of the plots have no known area, and so add nothing to `sum`.
                  minimum: 0
                sum:
                  type: number
                  format: double
                  description: Over the plots whose area is known.
                value:
                  type: string
        next:
          type:
          - string
          - 'null'
          description: Pass this as `after` for the next page. Null on the last.
    Page_UnknownSpelling:
      type: object
      required:
      - items
      - next
      properties:
        items:
          type: array
          items:
            type: object
            description: A spelling to add to the field's `values`, or to the column's `codes`.
            required:
            - column
            - field
            - spelling
            - count
            properties:
              column:
                type: string
              count:
                type: integer
                format: int64
                minimum: 0
              field:
                type: string
              spelling:
                type: string
              suggestion:
                type:
                - string
                - 'null'
                description: The code that it most resembles, if any does.
        next:
          type:
          - string
          - 'null'
          description: Pass this as `after` for the next page. Null on the last.
    Page_User:
      type: object
      required:
      - items
      - next
      properties:
        items:
          type: array
          items:
            type: object
            required:
            - id
            - username
            - name
            - role
            - must_change
            - created_at
            properties:
              created_at:
                type: string
                format: date-time
              disabled_at:
                type:
                - string
                - 'null'
                format: date-time
              id:
                type: integer
                format: int64
              must_change:
                type: boolean
                description: Whether they have yet to choose a password of their own.
              name:
                type: string
              places:
                type:
                - array
                - 'null'
                items:
                  type: string
              role:
                $ref: '#/components/schemas/Role'
              username:
                type: string
        next:
          type:
          - string
          - 'null'
          description: Pass this as `after` for the next page. Null on the last.
    Partner:
      type: object
      required:
      - id
      - name
      - status
      - created_at
      properties:
        contact:
          type:
          - string
          - 'null'
        created_at:
          type: string
          format: date-time
        id:
          type: integer
          format: int64
        name:
          type: string
        status:
          $ref: '#/components/schemas/Standing'
    Per:
      type: string
      description: What a field has one value for.
      enum:
      - farmer
      - plot
      - season
    Place:
      type: object
      required:
      - code
      - level
      - name
      properties:
        code:
          type: string
        level:
          $ref: '#/components/schemas/Level'
        local_name:
          type:
          - string
          - 'null'
          description: The name in Odia, or another spelling.
        name:
          type: string
        parent:
          type:
          - string
          - 'null'
          description: The code of the place that holds this one.
    PlacesReport:
      type: object
      required:
      - added
      - changed
      - unchanged
      properties:
        added:
          type: integer
          minimum: 0
        changed:
          type: integer
          minimum: 0
        unchanged:
          type: integer
          minimum: 0
    PlotColumns:
      type: object
      description: The headers of the columns that say which plot, and which season, a row is about.
      required:
      - village
      - khata
      - number
      properties:
        khata:
          type: string
        number:
          type: string
        season:
          type:
          - string
          - 'null'
        village:
          type: string
        within:
          type: array
          items:
            type: string
          description: Columns that name the village's gram panchayat, block or district.
        year:
          type:
          - string
          - 'null'
      additionalProperties: false
    PlotKey:
      type: object
      description: Khata and plot numbers are unique only within a village.
      required:
      - village
      - khata
      - number
      properties:
        khata:
          type: string
        number:
          type: string
        village:
          type: string
    PlotRemoval:
      type: object
      required:
      - evidence
      properties:
        evidence:
          $ref: '#/components/schemas/Prose'
      additionalProperties: false
    Prediction:
      type: object
      required:
      - size
      - predicted
      - low
      - high
      - themes
      properties:
        high:
          type: number
          format: double
        low:
          type: number
          format: double
          description: Eight in ten held-out villages of this size fell between these.
        predicted:
          type: number
          format: double
        size:
          type: number
          format: double
        themes:
          type: object
          description: What each kept theme, on its own, adds to the count that size alone predicts.
          additionalProperties:
            type: number
            format: double
          propertyNames:
            type: string
    Problem:
      type: object
      required:
      - row
      - reason
      - value
      - rejected
      properties:
        column:
          type:
          - string
          - 'null'
          description: Null when the fault is the whole row's.
        reason:
          type: string
        rejected:
          type: boolean
          description: Whether the row was left out. Otherwise only this cell was set aside.
        row:
          type: integer
          format: int64
          description: The line of a CSV file, the row of a sheet, or the position of a JSON object, from 1.
          minimum: 0
        value:
          type: string
          description: The start of the cell. Its digits are hidden if it could hold an Aadhaar or account number.
    ProblemCount:
      type: object
      required:
      - reason
      - count
      properties:
        column:
          type:
          - string
          - 'null'
        count:
          type: integer
          format: int64
          minimum: 0
        reason:
          type: string
    ProblemDocument:
      type: object
      required:
      - type
      - title
      - status
      - code
      - detail
      properties:
        code:
          type: string
          description: Stays the same from release to release, as `detail` may not.
        detail:
          type: string
        status:
          type: integer
          format: int32
          minimum: 0
        title:
          type: string
        type:
          type: string
    Prose:
      type: string
      description: Free text of up to 8,000 bytes, not blank. An Aadhaar number in it is hidden before it is stored.
    Ranked:
      allOf:
      - $ref: '#/components/schemas/Itinerary'
      - type: object
        required:
        - report
        properties:
          report:
            $ref: '#/components/schemas/RankingReport'
    Ranking:
      type: object
      required:
      - id
      - request
      - status
      - created_at
      - found
      properties:
        created_at:
          type: string
          format: date-time
        error:
          type:
          - string
          - 'null'
        found:
          type: object
          description: 'What visits have found since, by village: the count, and among how many if not all.'
        id:
          type: integer
          format: int64
        request:
          $ref: '#/components/schemas/NewRanking'
        result:
          oneOf:
          - $ref: '#/components/schemas/Ranked'
            description: Lists leave it out.
          - type: 'null'
        status:
          type: string
          description: '`queued`, `published` or `failed`.'
    RankingPlan:
      type: object
      description: Names a table's columns. Those that it does not name are never read, since they may give the outcome away.
      required:
      - id
      - region
      - size
      - outcome
      - themes
      properties:
        extra:
          type: array
          items:
            type: string
          description: Covariates that no child sees.
        id:
          type: string
        learners:
          type: array
          items:
            $ref: '#/components/schemas/Learner'
          description: The children to try for each theme; by default, all.
        outcome:
          type: string
          description: A count, blank where it is not known.
        region:
          type: string
          description: Whole regions are held out to test the models.
        size:
          type: string
          description: What the outcome is a share of, such as households.
        themes:
          type: object
          additionalProperties:
            type: array
            items:
              type: string
          propertyNames:
            type: string
      additionalProperties: false
    RankingReport:
      type: object
      required:
      - beats_size
      - holds_out_regions
      - error
      - models
      - themes
      - shift
      properties:
        beats_size:
          type: boolean
          description: If false, nothing did steadily better than size alone, and size alone is used.
        error:
          type: number
          format: double
          description: The root mean squared error of what is used, on held-out regions.
        holds_out_regions:
          type: boolean
          description: If false, the outcome is known in only one region, so the errors flatter predictions for others.
        models:
          type: array
          items:
            $ref: '#/components/schemas/Trial'
        shift:
          $ref: '#/components/schemas/Shift'
        themes:
          type: array
          items:
            $ref: '#/components/schemas/ThemeTrial'
    RecordKey:
      type: object
      required:
      - source
      - record_id
      properties:
        record_id:
          type: string
        source:
          type: string
      additionalProperties: false
    RecordVersion:
      type: object
      required:
      - source
      - record_id
      - load
      - rows
      properties:
        ended_by:
          type:
          - integer
          - 'null'
          format: int32
          description: The load that replaced it. Null for the current version.
        load:
          type: integer
          format: int32
          description: The load that brought this version.
        observed_at:
          type:
          - string
          - 'null'
          format: date
        record_id:
          type: string
        rows:
          type: array
          items:
            type: object
            additionalProperties:
              type: string
            propertyNames:
              type: string
          description: The mapped cells as they were written, by header. Secret numbers are masked.
        source:
          type: string
    Rejection:
      type: object
      required:
      - reason
      properties:
        reason:
          $ref: '#/components/schemas/Prose'
      additionalProperties: false
    Release:
      type: object
      properties:
        districts:
          type:
          - array
          - 'null'
          items:
            type: string
          description: Their codes; by default, the whole state.
      additionalProperties: false
    Reversion:
      type: object
      required:
      - evidence
      properties:
        evidence:
          $ref: '#/components/schemas/Prose'
          description: Why the correction was wrong.
      additionalProperties: false
    Review:
      allOf:
      - $ref: '#/components/schemas/LinkVerdict'
        description: As the two compared when they were last looked at.
      - type: object
        required:
        - id
        - farmers
        - status
        - created_at
        properties:
          created_at:
            type: string
            format: date-time
          decided_by:
            type:
            - string
            - 'null'
          farmers:
            type: array
            items:
              type: string
          id:
            type: integer
            format: int64
          status:
            $ref: '#/components/schemas/ReviewStatus'
    ReviewStatus:
      type: string
      enum:
      - pending
      - merged
      - rejected
      - superseded
      - lapsed
    Role:
      type: string
      enum:
      - admin
      - portal
      - source
      - operator
      - extension_worker
      - officer
      - partner
    Rotation:
      type: object
      properties:
        overlap_hours:
          type:
          - integer
          - 'null'
          format: int32
          description: 'How long the old key still works: 24 by default.'
          minimum: 0
      additionalProperties: false
    Rule:
      type: object
      required:
      - field
      properties:
        field:
          type: string
        in:
          type: array
          items:
            $ref: '#/components/schemas/Written'
          description: The value is one of these, in any spelling. A set has one of them; a place lies in one.
        max:
          oneOf:
          - $ref: '#/components/schemas/Written'
          - type: 'null'
        min:
          oneOf:
          - $ref: '#/components/schemas/Written'
            description: For a number or a date; the ends count.
          - type: 'null'
      additionalProperties: false
    Ruling:
      type: object
      required:
      - verdict
      properties:
        verdict:
          $ref: '#/components/schemas/Verdict'
      additionalProperties: false
    Run:
      type: object
      required:
      - id
      - model
      - status
      - current
      - requested_by
      - created_at
      - progress
      properties:
        created_at:
          type: string
          format: date-time
        current:
          type: boolean
          description: Whether this run's model is the one that scores records now.
        error:
          type:
          - string
          - 'null'
        finished_at:
          type:
          - string
          - 'null'
          format: date-time
        id:
          type: integer
          format: int64
        model:
          $ref: '#/components/schemas/Method'
        progress:
          type: number
          format: double
          description: From 0 to 1.
        report:
          oneOf:
          - $ref: '#/components/schemas/RunReport'
            description: Once it is published.
          - type: 'null'
        republishes:
          type:
          - integer
          - 'null'
          format: int64
          description: The earlier run whose model this one publishes again.
        requested_by:
          type: string
        stage:
          type:
          - string
          - 'null'
          description: 'While it runs: `sampling`, `fitting`, `scoring` or `publishing`.'
        started_at:
          type:
          - string
          - 'null'
          format: date-time
        status:
          $ref: '#/components/schemas/RunStatus'
    RunReport:
      type: object
      required:
      - farmers
      - flagged_farmers
      - claims
      - confidence
      - converged
      - fields
      - copying
      properties:
        claims:
          type: integer
          format: int64
          minimum: 0
        confidence:
          type: number
          format: double
          description: The mean over profiles.
        converged:
          type: boolean
          description: Whether trust settled in every field.
        copying:
          type: array
          items:
            $ref: '#/components/schemas/Copying'
        farmers:
          type: integer
          format: int64
          minimum: 0
        fields:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/FieldReport'
          propertyNames:
            type: string
        flagged_farmers:
          type: integer
          format: int64
          description: Farmers with a flagged value or a flagged profile.
          minimum: 0
        versus_truthfinder:
          oneOf:
          - $ref: '#/components/schemas/Comparison'
            description: Over all fields. Null when an earlier model is published again.
          - type: 'null'
    RunStatus:
      type: string
      enum:
      - queued
      - running
      - published
      - failed
    ScoredReport:
      allOf:
      - $ref: '#/components/schemas/InspectionReport'
      - type: object
        required:
        - sentences
        properties:
          sentences:
            type: array
            items:
              $ref: '#/components/schemas/ToneSentence'
    Search:
      type: object
      properties:
        criteria:
          type:
          - string
          - 'null'
          description: The name of saved criteria, whose rules apply as well as `rules`.
        min_confidence:
          type: number
          format: double
          description: A value meets a rule only with at least this confidence.
        place:
          type:
          - string
          - 'null'
          description: A place's code, at any level; by default, the caller's whole area.
        rules:
          type: array
          items:
            $ref: '#/components/schemas/Rule'
        season:
          oneOf:
          - $ref: '#/components/schemas/Season'
            description: By default, any season of that year.
          - type: 'null'
        year:
          oneOf:
          - $ref: '#/components/schemas/CropYear'
            description: The crop year of the rules on seasons; by default, the latest that is in real use.
          - type: 'null'
      additionalProperties: false
    SearchPage:
      type: object
      required:
      - items
      - next
      - year
      - season
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Found'
        next:
          type:
          - string
          - 'null'
          description: Pass this as `after` for the next page. Null on the last.
        season:
          oneOf:
          - $ref: '#/components/schemas/Season'
            description: Null if any season of that year could meet them.
          - type: 'null'
        year:
          oneOf:
          - $ref: '#/components/schemas/CropYear'
            description: The crop year that the rules on seasons were applied to. Null if there are none.
          - type: 'null'
    Season:
      type: string
      enum:
      - kharif
      - rabi
      - summer
    SentenceDraw:
      type: object
      required:
      - sentences
      properties:
        sentences:
          type: integer
          description: How many to draw, up to 2,000; in the answer, how many of them were new.
          minimum: 0
      additionalProperties: false
    SentenceToLabel:
      type: object
      required:
      - id
      - text
      properties:
        id:
          type: integer
          format: int64
        text:
          type: string
    Served:
      oneOf:
      - type: boolean
      - type: number
        format: double
      - type: string
      - type: array
        items:
          type: string
    Settings:
      type: object
      description: Choices that hold for the whole registry.
      properties:
        audit_retention_days:
          type: integer
          format: int32
          description: 'How long the audit log is kept: at least 365.'
          default: 1095
        guntha_per_acre:
          type: number
          format: double
          description: The size of a guntha varies by region.
          default: 25.0
        model:
          $ref: '#/components/schemas/Method'
          description: The model of scheduled runs, and of requested runs that name none.
          default: truthfinder-plus
        plot_threshold:
          type: number
          format: double
          description: A plot is flagged when the confidence that it is the farmer's is under this.
          default: 0.8
        profile_threshold:
          type: number
          format: double
          description: A profile is flagged when its confidence is under this.
          default: 0.8
        requests_per_minute:
          type: integer
          format: int32
          description: For each account, and each key of an operator, extension worker or officer that has no rate of its own.
          default: 600
      additionalProperties: false
    SharedPage:
      type: object
      required:
      - items
      - next
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/SharedRecord'
        next:
          type:
          - string
          - 'null'
          description: Pass this as `after` for the next page. Null on the last.
        year:
          oneOf:
          - $ref: '#/components/schemas/CropYear'
            description: The crop year that a filter on a season's field was applied to.
          - type: 'null'
    SharedPlot:
      type: object
      required:
      - fields
      - seasons
      properties:
        fields:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/SharedValue'
          propertyNames:
            type: string
        key:
          oneOf:
          - $ref: '#/components/schemas/PlotKey'
            description: The plot's place in the land records, if `plot_held` is shared.
          - type: 'null'
        seasons:
          type: array
          items:
            $ref: '#/components/schemas/SharedSeason'
    SharedRecord:
      type: object
      required:
      - id
      - confidence
      - fields
      - plots
      properties:
        confidence:
          $ref: '#/components/schemas/Confidence'
          description: The mean over the values here, and no others.
        fields:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/SharedValue'
          propertyNames:
            type: string
        id:
          type: string
        plots:
          type: array
          items:
            $ref: '#/components/schemas/SharedPlot'
    SharedSeason:
      allOf:
      - $ref: '#/components/schemas/Term'
      - type: object
        required:
        - fields
        properties:
          fields:
            type: object
            additionalProperties:
              $ref: '#/components/schemas/SharedValue'
            propertyNames:
              type: string
    SharedValue:
      type: object
      required:
      - value
      - confidence
      properties:
        confidence:
          $ref: '#/components/schemas/Confidence'
        value:
          $ref: '#/components/schemas/Served'
    Shift:
      type: object
      required:
      - separation
      - effective_share
      properties:
        effective_share:
          type: number
          format: double
          description: The share of the known villages that they are worth, once weighted to resemble the targets.
        separation:
          type: number
          format: double
          description: 'How well the covariates tell a target from a known village: 0.5 not at all, and 1 always.'
    Shown:
      type: object
      description: What the farmer was told.
      required:
      - partner
      - purpose
      - retain_until
      - notice
      properties:
        notice:
          $ref: '#/components/schemas/Notice'
        partner:
          type: string
        purpose:
          type: string
        retain_until:
          $ref: '#/components/schemas/Deadline'
    Source:
      type: object
      description: How one database's exports are read. Headers match whatever their case and spacing.
      required:
      - record_id
      - columns
      properties:
        columns:
          type: object
          description: By header. Other columns are never stored.
          additionalProperties:
            $ref: '#/components/schemas/Column'
          propertyNames:
            type: string
        farmer_id:
          type:
          - string
          - 'null'
          description: The column with the registry's farmer id.
        observed_at:
          type:
          - string
          - 'null'
          description: The column with the date on which the source last updated the row.
        plot:
          oneOf:
          - $ref: '#/components/schemas/PlotColumns'
            description: For an export with a row for each plot, or for each plot and season.
          - type: 'null'
        record_id:
          type: string
          description: The column with the source's own id. Rows that share an id are one record.
      additionalProperties: false
    SourceTrust:
      type: object
      required:
      - run
      - model
      - trust
      properties:
        finished_at:
          type:
          - string
          - 'null'
          format: date-time
        model:
          $ref: '#/components/schemas/Method'
        run:
          type: integer
          format: int64
        trust:
          type: object
          description: By field.
          additionalProperties:
            type: number
            format: double
          propertyNames:
            type: string
    Standing:
      type: string
      enum:
      - applied
      - approved
      - suspended
      - refused
    Statement:
      type: object
      required:
      - source
      - written
      properties:
        observed_at:
          type:
          - string
          - 'null'
          format: date
        source:
          type: string
        trust:
          type:
          - number
          - 'null'
          format: double
          description: The source's trust for this field.
        written:
          type: string
          description: As the source wrote it. Aadhaar and account numbers are masked.
    Stop:
      allOf:
      - $ref: '#/components/schemas/Prediction'
      - type: object
        required:
        - village
        - by_lot
        properties:
          by_lot:
            type: boolean
            description: Drawn by lot, so that later data is not only of villages that the model liked.
          village:
            type: string
    Suggestion:
      type: object
      required:
      - source
      - unmapped_columns
      - notes
      properties:
        notes:
          type: array
          items:
            type: string
          description: What to check.
        source:
          $ref: '#/components/schemas/Source'
          description: Check it, and send it to `PUT /v1/sources/{name}`.
        unmapped_columns:
          type: array
          items:
            type: string
          description: Columns for which no field was found.
    Survey:
      type: object
      required:
      - id
      - run
      - created_at
      - created_by
      - fields
      - farmers
      - questions
      - answered
      - not_reached
      properties:
        answered:
          type: integer
          format: int64
          description: Questions answered as right or wrong.
        created_at:
          type: string
          format: date-time
        created_by:
          type: string
        farmers:
          type: integer
          format: int64
        fields:
          type: array
          items:
            type: string
        id:
          type: integer
          format: int64
        not_reached:
          type: integer
          format: int64
        questions:
          type: integer
          format: int64
        run:
          type: integer
          format: int64
          description: The run whose confidences the survey checks.
    SurveyReport:
      type: object
      required:
      - survey
      - run
      - model
      - fields
      properties:
        fields:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/Judgement'
          propertyNames:
            type: string
        model:
          $ref: '#/components/schemas/Method'
        overall:
          oneOf:
          - $ref: '#/components/schemas/Judgement'
            description: Null until there are answers.
          - type: 'null'
        run:
          type: integer
          format: int64
        survey:
          type: integer
          format: int64
    Template:
      type: object
      required:
      - text
      properties:
        id:
          type:
          - string
          - 'null'
          description: The id under which the text is registered. Nothing is sent without it.
        text:
          type: string
      additionalProperties: false
    Templates:
      type: object
      required:
      - notice_or
      - notice_en
      - digest
      properties:
        digest:
          $ref: '#/components/schemas/Template'
          description: For extension workers. May hold `{count}`, the length of their worklist.
        notice_en:
          $ref: '#/components/schemas/Template'
          description: For farmers whose `language` is `english`.
        notice_or:
          $ref: '#/components/schemas/Template'
          description: May hold `{farmer}`, the farmer's id, and `{kendra}`, their nearest Mo Seba Kendra.
      additionalProperties: false
    Term:
      type: object
      description: One season of one year.
      required:
      - year
      - season
      properties:
        season:
          $ref: '#/components/schemas/Season'
        year:
          $ref: '#/components/schemas/CropYear'
    Terms:
      type: object
      required:
      - partner
      - purpose
      - fields
      - valid_until
      - document
      properties:
        document:
          $ref: '#/components/schemas/Prose'
          description: The signed document's reference.
        fields:
          type: array
          items:
            type: string
          description: Naming an account field shares its full number. Aadhaar cannot be named.
        min_confidence:
          type:
          - number
          - 'null'
          format: double
          description: Values under this are withheld; by default, those that are flagged.
        notice:
          oneOf:
          - $ref: '#/components/schemas/Notice'
            description: By default, the standard notice.
          - type: 'null'
        partner:
          type: integer
          format: int64
        places:
          type:
          - array
          - 'null'
          items:
            type: string
          description: The codes of the places whose farmers it covers; all by default.
        purpose:
          $ref: '#/components/schemas/Prose'
        requests_per_minute:
          type: integer
          format: int32
        retain_until:
          oneOf:
          - $ref: '#/components/schemas/Deadline'
            description: How long the partner may keep the data; by default, until `valid_until`.
          - type: 'null'
        totals:
          type: boolean
          description: Whether the partner may ask for totals.
        valid_until:
          $ref: '#/components/schemas/Deadline'
    ThemeTrial:
      type: object
      required:
      - theme
      - learner
      - error
      - kept
      properties:
        error:
          type: number
          format: double
        kept:
          type: boolean
        learner:
          $ref: '#/components/schemas/Learner'
        theme:
          type: string
    ThresholdPreview:
      type: object
      required:
      - threshold
      - registry
      properties:
        registry:
          $ref: '#/components/schemas/Outlook'
          description: By the published run's own confidences.
        survey:
          oneOf:
          - $ref: '#/components/schemas/Caught'
            description: By the latest survey of the field, if there is one.
          - type: 'null'
        threshold:
          type: number
          format: double
    ToneAssessment:
      type: object
      required:
      - labelled
      - uses_classifier
      - misleading
      properties:
        classifier_accuracy:
          type:
          - number
          - 'null'
          format: double
          description: Cross-validated. Null under 30 sentences.
        labelled:
          type: integer
          minimum: 0
        list_accuracy:
          type:
          - number
          - 'null'
          format: double
        misleading:
          type: array
          items:
            $ref: '#/components/schemas/Misleading'
          description: The worst first.
        uses_classifier:
          type: boolean
          description: Only when it is the more accurate.
    ToneContext:
      type: string
      enum:
      - plain
      - negated
      - voided
    ToneHit:
      type: object
      required:
      - span
      - expression
      - is_inflected
      - listed_weight
      - context
      - weight
      properties:
        context:
          $ref: '#/components/schemas/ToneContext'
        expression:
          type: string
        is_inflected:
          type: boolean
          description: Whether the sentence has another form of it than the list has.
        listed_weight:
          type: number
          format: double
        span:
          type: object
          description: In bytes from the start of its sentence.
        weight:
          type: number
          format: double
          description: After the context.
    ToneLabel:
      type: string
      enum:
      - negative
      - neutral
      - positive
    ToneSentence:
      type: object
      required:
      - text
      - label
      - score
      - hits
      properties:
        hits:
          type: array
          items:
            $ref: '#/components/schemas/ToneHit'
        label:
          $ref: '#/components/schemas/ToneLabel'
        score:
          type: number
          format: double
          description: From -1, adverse, to 1.
        text:
          type: string
    Total:
      allOf:
      - $ref: '#/components/schemas/Term'
      - type: object
        required:
        - block
        - value
        - farmers
        - sum
        - plots
        - plots_of_unknown_area
        properties:
          block:
            type:
            - string
            - 'null'
            description: Null for plots in villages whose block is not known.
          farmers:
            type: integer
            format: int64
            minimum: 0
          plots:
            type: integer
            format: int64
            minimum: 0
          plots_of_unknown_area:
            type: integer
            format: int64
            description: How many of the plots have no known area, and so add nothing to `sum`.
            minimum: 0
          sum:
            type: number
            format: double
            description: Over the plots whose area is known.
          value:
            type: string
    Trial:
      type: object
      required:
      - model
      - error
      - share
      properties:
        error:
          type: number
          format: double
        model:
          type: string
        share:
          type: number
          format: double
          description: In the blend.
    UnknownSpelling:
      type: object
      description: A spelling to add to the field's `values`, or to the column's `codes`.
      required:
      - column
      - field
      - spelling
      - count
      properties:
        column:
          type: string
        count:
          type: integer
          format: int64
          minimum: 0
        field:
          type: string
        spelling:
          type: string
        suggestion:
          type:
          - string
          - 'null'
          description: The code that it most resembles, if any does.
    User:
      type: object
      required:
      - id
      - username
      - name
      - role
      - must_change
      - created_at
      properties:
        created_at:
          type: string
          format: date-time
        disabled_at:
          type:
          - string
          - 'null'
          format: date-time
        id:
          type: integer
          format: int64
        must_change:
          type: boolean
          description: Whether they have yet to choose a password of their own.
        name:
          type: string
        places:
          type:
          - array
          - 'null'
          items:
            type: string
        role:
          $ref: '#/components/schemas/Role'
        username:
          type: string
    Verdict:
      type: string
      enum:
      - declared
      - dismissed
    Verification:
      type: object
      required:
      - intact
      - entries
      properties:
        checkpoint:
          type:
          - string
          - 'null'
          description: Keep this elsewhere, and give it to the next check, which then notices if the log was cut back.
        entries:
          type: integer
          format: int64
          description: How many entries were found sound, and the time of the first.
          minimum: 0
        fault:
          type:
          - string
          - 'null'
          description: The first thing found wrong.
        intact:
          type: boolean
        since:
          type:
          - string
          - 'null'
          format: date-time
    VillageVisit:
      type: object
      required:
      - outcome
      - village
      - found
      properties:
        checked:
          type:
          - number
          - 'null'
          format: double
          description: How many were looked at; by default, the whole village.
        found:
          type: number
          format: double
        outcome:
          type: string
        village:
          type: string
          description: Its code.
      additionalProperties: false
    Withdrawals:
      type: object
      required:
      - consents
      properties:
        consents:
          type: array
          items:
            type: integer
            format: int64
      additionalProperties: false
    Written:
      type: string
      description: A value, as text, a number, true or false, or a list of those. Null is blank.
  securitySchemes:
    key:
      type: http
      scheme: bearer
security:
- key: []
