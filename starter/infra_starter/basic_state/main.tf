# Voices of the Estuary: intake and transcription of recorded interviews.
# Ask Perpetua Oyelaran before applying anything that touches the masters bucket.

terraform {
  required_version = ">= 1.6.0"

  required_providers {
    aws = {
      source  = "hashicorp/aws"
      version = "~> 5.40"
    }
  }
}

provider "aws" {
  region = "eu-west-2"

  default_tags {
    tags = {
      Project = "estuary-voices"
      Grant   = "HF-2291"
    }
  }
}

variable "stage" {
  description = "Either trial or live"
  type        = string
  default     = "trial"

  validation {
    condition     = contains(["trial", "live"], var.stage)
    error_message = "The stage must be trial or live."
  }
}

variable "curators" {
  description = "Who hears about recordings that could not be processed"
  type        = set(string)
  default     = ["perpetua@estuary.example", "sound-desk@estuary.example"]
}

variable "monthly_budget" {
  description = "What the grant allows for hosting, in dollars"
  type        = number
  default     = 140
}

locals {
  prefix = "estuary-${var.stage}"
  live   = var.stage == "live"
}

# Depositors were promised that a master is never overwritten.
resource "aws_s3_bucket" "masters" {
  bucket              = "${local.prefix}-masters"
  object_lock_enabled = true

  lifecycle {
    prevent_destroy = true
  }
}

resource "aws_s3_bucket_lifecycle_configuration" "masters" {
  bucket = aws_s3_bucket.masters.id

  rule {
    id     = "wav-to-cold-storage"
    status = "Enabled"

    filter {
      prefix = "wav/"
    }

    transition {
      days          = 45
      storage_class = "GLACIER_IR"
    }

    transition {
      days          = 400
      storage_class = "DEEP_ARCHIVE"
    }
  }
}

resource "aws_s3_bucket" "listening_copies" {
  bucket        = "${local.prefix}-listening"
  force_destroy = !local.live
}

# Some interviews are closed until 2060, so nothing here is served directly.
resource "aws_s3_bucket_public_access_block" "listening_copies" {
  bucket = aws_s3_bucket.listening_copies.id

  block_public_acls       = true
  block_public_policy     = true
  ignore_public_acls      = true
  restrict_public_buckets = true
}

resource "aws_s3_bucket_cors_configuration" "reading_room" {
  bucket = aws_s3_bucket.listening_copies.id

  cors_rule {
    allowed_methods = ["GET", "HEAD"]
    allowed_origins = ["https://listen.estuary.example", "https://kiosk.estuary.example"]
    expose_headers  = ["Content-Range"]
  }
}

resource "aws_s3_bucket_notification" "new_master" {
  bucket = aws_s3_bucket.masters.id

  queue {
    queue_arn     = aws_sqs_queue.intake.arn
    events        = ["s3:ObjectCreated:*"]
    filter_suffix = ".wav"
  }
}

resource "aws_sqs_queue" "intake" {
  name                       = "${local.prefix}-intake"
  visibility_timeout_seconds = 5040 # six times the function's limit
  message_retention_seconds  = 345600

  redrive_policy = jsonencode({
    deadLetterTargetArn = aws_sqs_queue.stuck.arn
    maxReceiveCount     = 3
  })
}

# Kept for a fortnight, because the archive closes over the new year.
resource "aws_sqs_queue" "stuck" {
  name                      = "${local.prefix}-stuck"
  message_retention_seconds = 1209600
}

resource "aws_sqs_queue_policy" "intake" {
  queue_url = aws_sqs_queue.intake.id
  policy    = data.aws_iam_policy_document.bucket_may_send.json
}

data "aws_iam_policy_document" "bucket_may_send" {
  statement {
    actions   = ["sqs:SendMessage"]
    resources = [aws_sqs_queue.intake.arn]

    principals {
      type        = "Service"
      identifiers = ["s3.amazonaws.com"]
    }

    condition {
      test     = "ArnEquals"
      variable = "aws:SourceArn"
      values   = [aws_s3_bucket.masters.arn]
    }
  }
}

module "worker_role" {
  source = "./modules/function-role"

  name           = "${local.prefix}-worker"
  read_buckets   = [aws_s3_bucket.masters.arn]
  write_buckets  = [aws_s3_bucket.listening_copies.arn]
  consume_queues = [aws_sqs_queue.intake.arn]
}

# The longest interview so far, the ferryman's, needed eleven minutes.
resource "aws_lambda_function" "transcribe" {
  function_name = "${local.prefix}-transcribe"
  role          = module.worker_role.arn
  filename      = "build/transcribe.zip"
  handler       = "worker.handle"
  runtime       = "python3.12"
  timeout       = 840
  memory_size   = local.live ? 3008 : 1024

  ephemeral_storage {
    size = 6144
  }

  environment {
    variables = {
      COPIES_BUCKET = aws_s3_bucket.listening_copies.id
      LANGUAGE      = "en-GB"
      VOCABULARY    = "estuary-place-names-v3"
    }
  }
}

resource "aws_lambda_event_source_mapping" "intake" {
  event_source_arn = aws_sqs_queue.intake.arn
  function_name    = aws_lambda_function.transcribe.arn
  batch_size       = 1
}

# Logs can quote an interview, so they are not kept for long.
resource "aws_cloudwatch_log_group" "transcribe" {
  name              = "/aws/lambda/${aws_lambda_function.transcribe.function_name}"
  retention_in_days = local.live ? 30 : 7
}

resource "aws_sns_topic" "curators" {
  name = "${local.prefix}-curators"
}

resource "aws_sns_topic_subscription" "curator" {
  for_each = var.curators

  topic_arn = aws_sns_topic.curators.arn
  protocol  = "email"
  endpoint  = each.value
}

resource "aws_cloudwatch_metric_alarm" "stuck_recordings" {
  alarm_name          = "${local.prefix}-stuck-recordings"
  namespace           = "AWS/SQS"
  metric_name         = "ApproximateNumberOfMessagesVisible"
  dimensions          = { QueueName = aws_sqs_queue.stuck.name }
  statistic           = "Maximum"
  period              = 900
  evaluation_periods  = 2
  comparison_operator = "GreaterThanThreshold"
  threshold           = 0
  alarm_actions       = [aws_sns_topic.curators.arn]

  alarm_description = <<-TEXT
    A recording failed three times. The master is safe.
    Cassette transfers with a damaged header are the usual cause.
  TEXT
}

resource "aws_budgets_budget" "hosting" {
  count = local.live ? 1 : 0

  budget_type  = "COST"
  limit_amount = var.monthly_budget
  limit_unit   = "USD"
  time_unit    = "MONTHLY"

  notification {
    comparison_operator        = "GREATER_THAN"
    threshold                  = 85
    threshold_type             = "PERCENTAGE"
    notification_type          = "FORECASTED"
    subscriber_email_addresses = var.curators
  }
}

output "upload_to" {
  description = "Where the sound desk sends finished transfers"
  value       = "s3://${aws_s3_bucket.masters.id}/wav/"
}

output "awaiting_confirmation" {
  value = [for address, entry in aws_sns_topic_subscription.curator : address if entry.pending_confirmation]
}
