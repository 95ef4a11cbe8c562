-- Tollowmere Seed Library: accessions, cold store and members' orders.
-- Kept by Anneke Rusholme. Needs MySQL 8.0.16 or later for the checks.

SET NAMES utf8mb4;
SET FOREIGN_KEY_CHECKS = 0;

CREATE TABLE `species` (
  `species_id` smallint unsigned NOT NULL AUTO_INCREMENT,
  `genus` varchar(40) NOT NULL,
  `epithet` varchar(60) NOT NULL,
  `common_name` varchar(80) DEFAULT NULL,
  `pollination` enum('self','insect','wind') NOT NULL,
  `isolation_m` smallint unsigned NOT NULL DEFAULT 20 COMMENT 'Least distance from another variety in flower',
  `shelf_years` tinyint unsigned NOT NULL DEFAULT 4,
  PRIMARY KEY (`species_id`),
  UNIQUE KEY `uq_binomial` (`genus`,`epithet`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COMMENT='Botanical names and growing rules';

CREATE TABLE `members` (
  `member_id` int unsigned NOT NULL AUTO_INCREMENT,
  `full_name` varchar(120) NOT NULL,
  `email` varchar(190) DEFAULT NULL COMMENT 'About one in six orders by post and has none',
  `postcode` char(8) CHARACTER SET ascii NOT NULL,
  `roles` set('grower','packer','tester','trustee') NOT NULL DEFAULT '',
  `joined_on` date NOT NULL,
  `paid_until` date DEFAULT NULL,
  PRIMARY KEY (`member_id`),
  UNIQUE KEY `uq_email` (`email`),
  KEY `ix_name` (`full_name`(24))
) ENGINE=InnoDB AUTO_INCREMENT=1400 DEFAULT CHARSET=utf8mb4;

-- One row for each gift of seed, even when we already hold the variety.
CREATE TABLE `accessions` (
  `accession_id` int unsigned NOT NULL AUTO_INCREMENT,
  `species_id` smallint unsigned NOT NULL,
  `variety` varchar(100) COLLATE utf8mb4_0900_as_ci NOT NULL,
  `donor_id` int unsigned DEFAULT NULL,
  `received_on` date NOT NULL,
  `story` text COMMENT 'In the donor''s own words',
  `standing` enum('quarantine','on trial','listed','resting','lost') NOT NULL DEFAULT 'quarantine',
  PRIMARY KEY (`accession_id`),
  FULLTEXT KEY `ft_story` (`variety`,`story`),
  CONSTRAINT `fk_accession_species` FOREIGN KEY (`species_id`) REFERENCES `species` (`species_id`),
  CONSTRAINT `fk_accession_donor` FOREIGN KEY (`donor_id`) REFERENCES `members` (`member_id`) ON DELETE SET NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;

CREATE TABLE `cabinets` (
  `cabinet_code` char(3) NOT NULL,
  `place` varchar(60) NOT NULL,
  `target_c` decimal(3,1) NOT NULL DEFAULT 4.0,
  `has_alarm` tinyint(1) NOT NULL DEFAULT 0,
  PRIMARY KEY (`cabinet_code`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COMMENT='Fridges and the one chest freezer';

INSERT INTO `cabinets` VALUES ('F01','Potting shed, left of the door',4.0,1),('F02','Potting shed, under the bench',4.0,0),('Z01','Chapel vestry',-18.0,1);

-- A lot is one harvest from one garden. Lots are never mixed.
CREATE TABLE `lots` (
  `lot_id` int unsigned NOT NULL AUTO_INCREMENT,
  `accession_id` int unsigned NOT NULL,
  `grower_id` int unsigned DEFAULT NULL,
  `harvest_year` year NOT NULL,
  `parent_plants` smallint unsigned DEFAULT NULL COMMENT 'Under 20 is a worry for outbreeders',
  `weight_g` decimal(7,2) NOT NULL DEFAULT 0.00,
  `cabinet_code` char(3) NOT NULL DEFAULT 'F01',
  `changed_at` timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP,
  PRIMARY KEY (`lot_id`),
  UNIQUE KEY `uq_harvest` (`accession_id`,`grower_id`,`harvest_year`),
  CONSTRAINT `fk_lot_accession` FOREIGN KEY (`accession_id`) REFERENCES `accessions` (`accession_id`),
  CONSTRAINT `fk_lot_grower` FOREIGN KEY (`grower_id`) REFERENCES `members` (`member_id`),
  CONSTRAINT `fk_lot_cabinet` FOREIGN KEY (`cabinet_code`) REFERENCES `cabinets` (`cabinet_code`) ON UPDATE CASCADE
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;

CREATE TABLE `germination_tests` (
  `lot_id` int unsigned NOT NULL,
  `sown_on` date NOT NULL,
  `sown` smallint unsigned NOT NULL DEFAULT 50,
  `sprouted` smallint unsigned DEFAULT NULL COMMENT 'Empty until the final count',
  `percent` decimal(4,1) GENERATED ALWAYS AS (100 * `sprouted` / `sown`) STORED,
  `medium` enum('paper','sand','compost') NOT NULL DEFAULT 'paper',
  PRIMARY KEY (`lot_id`,`sown_on`),
  CONSTRAINT `fk_test_lot` FOREIGN KEY (`lot_id`) REFERENCES `lots` (`lot_id`) ON DELETE CASCADE,
  CONSTRAINT `ck_count` CHECK (`sprouted` <= `sown`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;

CREATE TABLE `orders` (
  `order_id` int unsigned NOT NULL AUTO_INCREMENT,
  `member_id` int unsigned NOT NULL,
  `placed_at` datetime NOT NULL DEFAULT CURRENT_TIMESTAMP,
  `posted_on` date DEFAULT NULL,
  `gift_pence` mediumint unsigned NOT NULL DEFAULT 0 COMMENT 'Seed is free; this is a donation',
  `allow_swaps` tinyint(1) NOT NULL DEFAULT 1,
  PRIMARY KEY (`order_id`),
  KEY `ix_waiting` (`posted_on`,`placed_at`),
  CONSTRAINT `fk_order_member` FOREIGN KEY (`member_id`) REFERENCES `members` (`member_id`)
) ENGINE=InnoDB AUTO_INCREMENT=8200 DEFAULT CHARSET=utf8mb4;

CREATE TABLE `packets` (
  `order_id` int unsigned NOT NULL,
  `choice` tinyint unsigned NOT NULL,
  `lot_id` int unsigned NOT NULL,
  `seeds` smallint unsigned NOT NULL DEFAULT 25,
  `feedback` json DEFAULT NULL,
  PRIMARY KEY (`order_id`,`choice`),
  CONSTRAINT `fk_packet_order` FOREIGN KEY (`order_id`) REFERENCES `orders` (`order_id`) ON DELETE CASCADE,
  CONSTRAINT `fk_packet_lot` FOREIGN KEY (`lot_id`) REFERENCES `lots` (`lot_id`),
  CONSTRAINT `ck_six_choices` CHECK (`choice` BETWEEN 1 AND 6)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;

-- Filled by the loggers every ten minutes. No foreign key, so that a mistyped code loses no reading.
CREATE TABLE `cabinet_readings` (
  `cabinet_code` char(3) NOT NULL,
  `read_at` datetime NOT NULL,
  `celsius` float NOT NULL,
  `humidity` tinyint unsigned DEFAULT NULL,
  KEY `ix_latest` (`cabinet_code`,`read_at` DESC)
) ENGINE=InnoDB DEFAULT CHARSET=ascii ROW_FORMAT=COMPRESSED;

-- Growers promise in February and report in October.
CREATE TABLE `pledges` (
  `member_id` int unsigned NOT NULL,
  `accession_id` int unsigned NOT NULL,
  `season` year NOT NULL,
  `under_cover` tinyint(1) NOT NULL DEFAULT 0,
  `outcome` enum('growing','returned','crossed','eaten by mice','failed') NOT NULL DEFAULT 'growing',
  `remarks` varchar(500) DEFAULT NULL,
  PRIMARY KEY (`member_id`,`accession_id`,`season`),
  CONSTRAINT `fk_pledge_member` FOREIGN KEY (`member_id`) REFERENCES `members` (`member_id`),
  CONSTRAINT `fk_pledge_accession` FOREIGN KEY (`accession_id`) REFERENCES `accessions` (`accession_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COMMENT='Who is growing what for fresh seed';

SET FOREIGN_KEY_CHECKS = 1;
