/* Rowsmith: load a feed into a database and account for every row. */
#ifndef ROWSMITH_H
#define ROWSMITH_H

#include <rowsmith/advise.h>
#include <rowsmith/common.h>
#include <rowsmith/import.h>
#include <rowsmith/job.h>
#include <rowsmith/monitor.h>
#include <rowsmith/preview.h>
#include <rowsmith/propose.h>
#include <rowsmith/rejects.h>
#include <rowsmith/run.h>
#include <rowsmith/sequence.h>
#include <rowsmith/status.h>
#include <rowsmith/survey.h>
#include <rowsmith/trust.h>

#endif
